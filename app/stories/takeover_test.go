package stories

import (
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestABucketThatExistsIsImportedAndLaterLetGo(t *testing.T) {
	t.Parallel()
	s, resource, bucket := StartSandbox(t), "dev/alpha/bucket/old", "alpha-dev-old"
	client, b := S3Client(t, s.SandboxAddress("s3"), "any", "any"), s.SignIn(Alpha)
	r := s.Await(s.AskTo("import", resource), "held")
	Contains(t, r.WaitingFor, "nothing with this name to import")
	s.Decide(Alpha, "import", r, nil).Expect(409)
	s.Decide(Alpha, "cancel", r, nil).Expect(200)

	Must(t, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	SetExpiry(t, client, bucket, 5)
	_, err := client.PutObject(t.Context(), bucket, "data", strings.NewReader("kept"), 4, minio.PutObjectOptions{DisableContentSha256: true})
	Must(t, err)
	r = s.Land(s.InReview(resource, `{"lifecycle_days": 30}`), "failed")
	Contains(t, b.Text("/requests/"+r.ID), "exists already. Sutler does not take it over", "Import it instead")
	s.Decide(Reviewer1, "import", r, nil).Expect(200)
	r = s.Await(r, "in_review")
	s.Approve(Reviewer1, r).Expect(403, "You wrote or edited")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "Import bucket old", "Imports the existing "+bucket, "lifecycle_days 5 → 30")
	Equal(t, "the plan", *s.Land(r, "done").Plan, api.Plan{Import: 1, Change: 1})
	Equal(t, "what it is like", []string{s.CheckDrift(resource).Sync, s.Output(resource, "bucket")}, []string{"synced", bucket})

	r = s.Land(s.Await(s.AskTo("delete", resource), "in_review"), "failed")
	Contains(t, r.WaitingFor, "still contains objects")
	s.Decide(Alpha, "revert", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "cancelled")

	repo := s.Clone()
	repo.Replace("modules/s3-bucket/main.tf", "  versioning ", "  lifecycle { prevent_destroy = true }\n  versioning ")
	repo.Push()
	r = s.Await(s.AskTo("delete", resource), "held")
	Contains(t, r.WaitingFor, "protected from deletion")
	s.Decide(Alpha, "cancel", r, nil).Expect(200)
	repo.Replace("sutler.hcl", `apply     = "auto"`, "delete { allow = false }")
	repo.Push()
	s.Call(Alpha, "POST", "/requests", s.Submission("delete", resource, `{}`)).Expect(403, "allows no deletions in dev")
	s.Call(Alpha, "POST", "/requests", s.Submission("forget", resource, `{}`)).Expect(422, "Type old")

	Equal(t, "the plan", *s.Land(b.Send("/resources/"+resource+"/forget", "confirm", "old"), "done").Plan, api.Plan{Forget: 1})
	s.Call(Alpha, "GET", "/resources/"+resource+"/outputs", nil).Expect(404)
	_, err = client.StatObject(t.Context(), bucket, "data", minio.StatObjectOptions{})
	Must(t, err)
	Equal(t, "a new one takes nothing over", *s.InReview(resource, `{}`).Plan, api.Plan{Add: 1})
}

func TestANameWithRecordsIsImportedOnlyAsItIsAndAnEntryIsLetGoAlone(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s, resource := startHosts(t), "dev/alpha/host/old"
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/host/next-door", `{}`)), "in_review"), "done")
	s.Tamper("POST", "record/old.dev.test", RecordJSON("old.dev.test", 77))
	r := s.Await(s.Submit(Alpha, s.Submission("create", resource, `{"type": "TXT", "ttl": 77}`)), "held")
	Contains(t, r.WaitingFor, "old.dev.test has records already")
	s.Decide(Alpha, "import", r, nil).Expect(200)
	Contains(t, s.Await(r, "held").WaitingFor, "may neither create nor replace", `Its type is "A", and these values ask for "TXT".`)
	s.Amend(Alpha, r, `{"type": "A"}`).Expect(200)
	Equal(t, "the plan", *s.Land(s.Await(r, "in_review"), "done").Plan, api.Plan{Import: 1})
	s.AwaitHealth(resource, "healthy")

	r = s.Await(s.AskTo("forget", resource), "in_review")
	Equal(t, "what is let go", addresses(s.Detail(Alpha, r), false), []string{`forget sandbox_record.host["old"]`})
	Contains(t, s.Land(r, "done").WaitingFor, "no longer manages it")
	Equal(t, "a neighbour's plan", *s.Land(s.Await(s.Submit(Beta, s.Submission("sync", "dev/beta/host/next-door", `{}`)), "in_review"), "done").Plan, api.Plan{})
	Equal(t, "the record", TimeToLive(t, s.SandboxAddress("dns"), "old.dev.test"), 77)
}

func TestAnImportLeavesWhatTheModuleAddsToASync(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	repo := s.Clone()
	repo.Write("modules/dns-record/more.tf", `
resource "sandbox_record" "www" {
  name    = "www.${local.fqdn}"
  type    = "A"
  records = ["192.0.2.9"]
  ttl     = 9
}`)
	repo.Replace("modules/dns-record/form.hcl", "import {", "import {\n  to = \"sandbox_record.www\"\n  id = \"www.${local.fqdn}\"\n  optional = true\n}\nimport {")
	repo.Push()
	s.Tamper("POST", "record/a.alpha.dev.sandbox.test", RecordJSON("a.alpha.dev.sandbox.test", 77))
	r := s.Await(s.Submit(Alpha, s.Submission("import", "dev/alpha/dns/a", `{"records": ["192.0.2.1"], "ttl": 77}`)), "in_review")
	Equal(t, "the plan", *s.Land(r, "done").Plan, api.Plan{Import: 1})
	Contains(t, s.Resource("dev/alpha/dns/a").SyncDetail, "It was imported")
	Equal(t, "the sync", *s.Land(s.SignIn(Alpha).Send("/resources/dev/alpha/dns/a/sync"), "done").Plan, api.Plan{Add: 1})
	Equal(t, "afterwards", s.Resource("dev/alpha/dns/a").Sync, "synced")
}
