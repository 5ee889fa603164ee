package e2e

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func expiryDays(t *testing.T, client *minio.Client, bucket string) int {
	t.Helper()
	config, err := client.GetBucketLifecycle(t.Context(), bucket)
	Must(t, err)
	if len(config.Rules) != 1 || config.Rules[0].Status != "Enabled" {
		t.Fatalf("want one enabled lifecycle rule, got %+v", config.Rules)
	}
	return int(config.Rules[0].Expiration.Days)
}

func TestABucketGoesFromRequestToAnEndpointThatWorks(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	const resource, file = "dev/alpha/bucket/datasets", "environments/dev/alpha/bucket/datasets.tfvars"

	r := s.InReview(resource, `{"lifecycle_days": 90}`)
	Equal(t, "plan", r.Plan, &api.Plan{Add: 1})
	Equal(t, "whose turn", r.WaitingFor, "Waiting for 1 approval from a platform reviewer.")
	Equal(t, "merge request", r.MergeRequest, &api.MergeRequest{Number: 1, URL: s.URL + "/merge-requests/1"})
	Equal(t, "on main before the review", s.OnMain(file), false)
	s.Call(Alpha, "GET", "/resources/"+resource, nil).Expect(404)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "+1 bucket", "sandbox_bucket.this", "lifecycle_days 90")
	Contains(t, s.SignIn(Reviewer2).Text("/inbox"), "Your turn 1 With others 0 Stuck 0", "Create bucket datasets")

	s.Land(r, "done")
	Equal(t, "the file on main", s.Git("show", "main:"+file), `# Values for modules/s3-bucket. Change them through Sutler.
name           = "datasets"
team           = "alpha"
environment    = "dev"
lifecycle_days = 90`)
	browser := s.SignIn(Alpha)
	Eventually(t, "the merge request has the outcome", func() bool {
		return strings.Contains(browser.Text("/merge-requests/1"), "sutler/apply Passed Applied")
	})
	Contains(t, browser.Text("/merge-requests/1"), "Merged", "+ lifecycle_days = 90", "create sandbox_bucket.this")
	s.AwaitOnlyBranches("main")
	s.Git("fsck", "--strict")

	bucket := s.Output(resource, "bucket")
	Equal(t, "bucket", bucket, "alpha-dev-datasets")
	client := S3Client(t, s.Output(resource, "endpoint"), "any", "thing")
	_, err := client.PutObject(t.Context(), bucket, "a.txt", strings.NewReader("hello"), 5, minio.PutObjectOptions{})
	Must(t, err)
	Equal(t, "days until expiry", expiryDays(t, client, bucket), 90)

	// The same directory resumes, with the same endpoint and the object still there.
	s.Stop(syscall.SIGTERM)
	s.Start()
	object, err := client.GetObject(t.Context(), bucket, "a.txt", minio.GetObjectOptions{})
	Must(t, err)
	content, err := io.ReadAll(object)
	Must(t, err)
	Equal(t, "the object", string(content), "hello")
	Contains(t, s.SignIn(Alpha).Text("/teams/alpha"), client.EndpointURL().String(), "aws s3 cp - s3://alpha-dev-datasets/hello.txt")

	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"lifecycle_days": 365}`)), "in_review"), "done")
	Equal(t, "days after the change", expiryDays(t, client, bucket), 365)

	info, err := os.Stat(filepath.Join(s.Data, "demo.json"))
	Must(t, err)
	Equal(t, "mode of demo.json", info.Mode(), 0o600)
	Equal(t, "the server's log", strings.Contains(s.Read("server.log"), "level="), false)
}

func TestABucketLivesItsWholeLife(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartSandbox(t)
	client := S3Client(t, s.SandboxAddress("s3"), "any", "any")
	Life{
		Server: s, Kind: "bucket", Name: "runs", Field: "lifecycle_days", File: "environments/dev/alpha/bucket/runs.tfvars",
		Real: func(environment string) int {
			exists, err := client.BucketExists(t.Context(), "alpha-"+environment+"-runs")
			if Must(t, err); !exists {
				return 0
			}
			return expiryDays(t, client, "alpha-"+environment+"-runs")
		},
		Tamper: func(days int) { SetExpiry(t, client, "alpha-dev-runs", days) },
	}.Live(90)
}

func TestAModuleThatUsesItsOwnPathKeepsItsApproval(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"modules/note/path.tf": []byte(`resource "terraform_data" "path" { input = [abspath(path.module), path.cwd] }`)})
	s.Land(s.InReview(Note, `{}`), "done")
}

func TestADenialHoldsUntilItIsWaivedForThatSealAlone(t *testing.T) {
	t.Parallel()
	s, _ := StartPoliced(t)
	r := s.Await(s.Submit(Reviewer1, s.Submission("create", Note, `{"gpus": 9, "text": "short"}`)), "held")
	Contains(t, r.WaitingFor, "policies do not allow this change: Team alpha may have 8 GPUs in dev.")
	Equal(t, "the warnings", r.Policy.Warnings, []string{"Say more."})
	page := s.SignIn(Reviewer2).Page("/requests/" + r.ID).Body
	Contains(t, page, "&lt;b&gt;", "Waive the denials")
	Absent(t, page+s.OnDisk(), SecretToken)
	s.Approve(Reviewer2, r).Expect(409)

	waiver := api.Waiver{Seal: r.Seal, Reason: "For the launch."}
	s.Decide(Alpha, "waive", r, waiver).Expect(403, "listed under waivers")
	s.Decide(Reviewer1, "waive", r, waiver).Expect(403, "You wrote or edited")
	s.Decide(Reviewer2, "waive", r, api.Waiver{Seal: r.Seal}).Expect(422, "Say why")
	s.Decide(Reviewer2, "waive", r, api.Waiver{Seal: "old", Reason: "x"}).Expect(409)
	s.SignIn(Reviewer2).Post("/requests/"+r.ID+"/waive", url.Values{"seal": {r.Seal}, "reason": {waiver.Reason}}).Expect(303)
	Equal(t, "who waived it", s.Await(r, "in_review").Policy.WaivedBy, Reviewer2)

	s.Amend(Alpha, r, `{"gpus": 10}`).Expect(200)
	r = s.Await(r, "held")
	_, err := s.CLI(Reviewer2, "waive", r.ID, "--seal", r.Seal, "-r", "Still for the launch.")
	Must(t, err)
	s.Land(s.Await(r, "in_review"), "done")
	Contains(t, s.Call(Admin, "GET", "/audit?action=request.waive", nil).Body, "For the launch.", "Waived: Team alpha may have 8", r.Seal)
}
