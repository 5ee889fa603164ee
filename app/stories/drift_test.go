package stories

import (
	"testing"

	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestKeepingABucketsExpiryChangesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	const resource, bucket = "dev/alpha/bucket/runs", "alpha-dev-runs"
	s := StartSandbox(t)
	client, b := S3Client(t, s.SandboxAddress("s3"), "any", "any"), s.SignIn(Alpha)
	s.Land(s.InReview(resource, `{"lifecycle_days": 90}`), "done")
	keep := func() {
		t.Helper()
		s.CheckDrift(resource)
		Absent(t, b.Text("/resources/"+resource+"/keep"), "older than the new limit")
		r := b.Send("/resources/" + resource + "/keep")
		Equal(t, "the plan", *r.Plan, api.Plan{})
		Absent(t, b.Text("/requests/"+r.ID), "loses data", "1 bucket changes", "Not everything is kept")
		s.Land(r, "done")
	}
	SetExpiry(t, client, bucket, 14)
	keep()
	Must(t, client.SetBucketLifecycle(t.Context(), bucket, lifecycle.NewConfiguration()))
	keep()
}

func TestAKeepNamesWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	const resource = "dev/alpha/host/api"
	s := startHosts(t)
	s.Land(s.InReview(resource, `{}`), "done")
	s.Tamper("PUT", "record/api.dev.test", `{"name": "api.dev.test", "type": "A", "records": ["192.0.2.1", "192.0.2.2"], "ttl": 5}`)
	s.CheckDrift(resource)
	r := s.SignIn(Alpha).Send("/resources/" + resource + "/keep")
	Equal(t, "the caution", r.Caution, `Not everything is kept. The plan changes records[1] of sandbox_record.host["api"].`)
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "Not everything is kept")
	Contains(t, s.Land(r, "done").WaitingFor, "Not everything is kept")
}

func TestDriftIsFoundWhileAResourceIsBehindGit(t *testing.T) {
	t.Parallel()
	const tampered, untouched = "dev/alpha/host/api", "dev/alpha/host/web"
	s := startHosts(t)
	s.Land(s.InReview(tampered, `{}`), "done")
	s.Land(s.InReview(untouched, `{}`), "done")
	repo := s.Clone()
	repo.Replace("net/main.tf", "192.0.2.1", "192.0.2.7")
	repo.Push()
	s.Tamper("PUT", "record/api.dev.test", RecordJSON("api.dev.test", 5))

	found := s.CheckDrift(tampered)
	Equal(t, "the drift, without what git has changed", found.Drift, []plan.Change{{
		Address: `sandbox_record.host["api"]`, Type: "sandbox_record", Verb: plan.Update,
		Attributes: []plan.Attribute{{Path: "ttl", Before: "5", After: "300"}},
	}})
	Equal(t, "it and its neighbour", []string{found.Sync, s.Resource(untouched).Sync}, []string{"drifted", "out_of_sync"})
	Equal(t, "it is has not been applied yet", found.BehindGit, true)
	b := s.SignIn(Alpha)
	Contains(t, b.Text("/resources/"+tampered), "Changed outside Sutler", "has not been applied yet")
	Contains(t, b.Text("/resources"), "Changed outside Sutler", "Not applied yet")
	Contains(t, b.Text("/notifications"), "Changed outside Sutler")
}
