package e2e

import (
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
)

func (s *server) askTo(action, resource string) api.Request {
	s.t.Helper()
	wish := s.wish(action, resource, `{}`)
	wish.Confirm = wish.Name
	return s.submit(alpha, wish)
}

func TestABucketThatExistsIsImportedAndLaterLetGo(t *testing.T) {
	t.Parallel()
	s, resource, bucket := startSandbox(t), "dev/alpha/bucket/old", "alpha-dev-old"
	client, b := s3Client(t, s.sandboxAddress("s3"), "any", "any"), s.signIn(alpha)
	r := s.await(s.askTo("import", resource), "held")
	contains(t, r.WaitingFor, "nothing of this name to import")
	s.decide(alpha, "import", r, nil).expect(409)
	s.decide(alpha, "cancel", r, nil).expect(200)

	must(t, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	setExpiry(t, client, bucket, 5)
	_, err := client.PutObject(t.Context(), bucket, "data", strings.NewReader("kept"), 4, minio.PutObjectOptions{DisableContentSha256: true})
	must(t, err)
	r = s.land(s.inReview(resource, `{"lifecycle_days": 30}`), "failed")
	contains(t, b.text("/requests/"+r.ID), "exists already, and Sutler does not take it over unasked", "Import it instead")
	s.decide(reviewer1, "import", r, nil).expect(200)
	r = s.await(r, "in_review")
	s.approve(reviewer1, r).expect(403, "You wrote or amended")
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "Import bucket old", "Takes over "+bucket, "lifecycle_days 5 → 30")
	equal(t, "the plan", *s.land(r, "done").Plan, api.Plan{Import: 1, Change: 1})
	equal(t, "what it is like", []string{s.checked(resource).Sync, s.output(resource, "bucket")}, []string{"synced", bucket})

	r = s.land(s.await(s.askTo("delete", resource), "in_review"), "failed")
	contains(t, r.WaitingFor, "still holds objects")
	s.decide(alpha, "revert", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "cancelled")

	repo := s.clone()
	repo.Replace("modules/s3-bucket/main.tf", "  versioning ", "  lifecycle { prevent_destroy = true }\n  versioning ")
	repo.Push()
	r = s.await(s.askTo("delete", resource), "held")
	contains(t, r.WaitingFor, "protected with prevent_destroy")
	s.decide(alpha, "cancel", r, nil).expect(200)
	repo.Replace("sutler.hcl", `apply     = "auto"`, "delete { allow = false }")
	repo.Push()
	s.call(alpha, "POST", "/requests", s.wish("delete", resource, `{}`)).expect(403, "allows no deletions in dev")
	s.call(alpha, "POST", "/requests", s.wish("forget", resource, `{}`)).expect(422, "Type old")

	equal(t, "the plan", *s.land(b.send("/resources/"+resource+"/forget", "confirm", "old"), "done").Plan, api.Plan{Forget: 1})
	s.call(alpha, "GET", "/resources/"+resource+"/outputs", nil).expect(404)
	_, err = client.StatObject(t.Context(), bucket, "data", minio.StatObjectOptions{})
	must(t, err)
	equal(t, "a new one takes nothing over", *s.inReview(resource, `{}`).Plan, api.Plan{Add: 1})
}

func TestANameWithRecordsIsImportedOnlyAsItIsAndAnEntryIsLetGoAlone(t *testing.T) {
	t.Parallel()
	s, resource := startHosts(t), "dev/alpha/host/old"
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/host/next-door", `{}`)), "in_review"), "done")
	s.behindItsBack("POST", "record/old.dev.test", record("old.dev.test", 77))
	r := s.await(s.submit(alpha, s.wish("create", resource, `{"type": "TXT", "ttl": 77}`)), "held")
	contains(t, r.WaitingFor, "old.dev.test has records already")
	s.decide(alpha, "import", r, nil).expect(200)
	contains(t, s.await(r, "held").WaitingFor, "may neither create nor replace", `Its type is "A", and these values ask for "TXT".`)
	s.amend(alpha, r, `{"type": "A"}`).expect(200)
	equal(t, "the plan", *s.land(s.await(r, "in_review"), "done").Plan, api.Plan{Import: 1})
	s.probed(resource, "healthy")

	r = s.await(s.askTo("forget", resource), "in_review")
	equal(t, "what is let go", addresses(s.detail(alpha, r), false), []string{`forget sandbox_record.host["old"]`})
	contains(t, s.land(r, "done").WaitingFor, "no longer manages it")
	equal(t, "a neighbour's plan", *s.land(s.await(s.submit(beta, s.wish("sync", "dev/beta/host/next-door", `{}`)), "in_review"), "done").Plan, api.Plan{})
	equal(t, "the record", timeToLive(t, s.sandboxAddress("dns"), "old.dev.test"), 77)
}

func TestAnImportLeavesWhatTheModuleAddsToASync(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	repo := s.clone()
	repo.Write("modules/dns-record/more.tf", `
resource "sandbox_record" "www" {
  name    = "www.${local.fqdn}"
  type    = "A"
  records = ["192.0.2.9"]
  ttl     = 9
}`)
	repo.Replace("modules/dns-record/form.hcl", "import {", "import {\n  to = \"sandbox_record.www\"\n  id = \"www.${local.fqdn}\"\n  optional = true\n}\nimport {")
	repo.Push()
	s.behindItsBack("POST", "record/a.alpha.dev.sandbox.test", record("a.alpha.dev.sandbox.test", 77))
	r := s.await(s.submit(alpha, s.wish("import", "dev/alpha/dns/a", `{"records": ["192.0.2.1"], "ttl": 77}`)), "in_review")
	equal(t, "the plan", *s.land(r, "done").Plan, api.Plan{Import: 1})
	contains(t, s.resource("dev/alpha/dns/a").SyncDetail, "It was imported")
	equal(t, "the sync", *s.land(s.signIn(alpha).send("/resources/dev/alpha/dns/a/sync"), "done").Plan, api.Plan{Add: 1})
	equal(t, "afterwards", s.resource("dev/alpha/dns/a").Sync, "synced")
}
