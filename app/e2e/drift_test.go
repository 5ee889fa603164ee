package e2e

import (
	"testing"

	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestKeepingABucketsExpiryChangesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	const resource, bucket = "dev/alpha/bucket/runs", "alpha-dev-runs"
	s := startSandbox(t)
	client, b := s3Client(t, s.sandboxAddress("s3"), "any", "any"), s.signIn(alpha)
	s.land(s.inReview(resource, `{"lifecycle_days": 90}`), "done")
	keep := func() {
		t.Helper()
		s.checked(resource)
		absent(t, b.text("/resources/"+resource+"/keep"), "older than the new limit")
		r := b.send("/resources/" + resource + "/keep")
		equal(t, "the plan", *r.Plan, api.Plan{})
		absent(t, b.text("/requests/"+r.ID), "loses data", "1 bucket changes", "Not everything is kept")
		s.land(r, "done")
	}
	setExpiry(t, client, bucket, 14)
	keep()
	must(t, client.SetBucketLifecycle(t.Context(), bucket, lifecycle.NewConfiguration()))
	keep()
}

func TestAKeepNamesWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	const resource = "dev/alpha/host/api"
	s := startHosts(t)
	s.land(s.inReview(resource, `{}`), "done")
	s.behindItsBack("PUT", "record/api.dev.test", `{"name": "api.dev.test", "type": "A", "records": ["192.0.2.1", "192.0.2.2"], "ttl": 5}`)
	s.checked(resource)
	r := s.signIn(alpha).send("/resources/" + resource + "/keep")
	equal(t, "the caution", r.Caution, `Not everything is kept. The plan changes records[1] of sandbox_record.host["api"].`)
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "Not everything is kept")
	contains(t, s.land(r, "done").WaitingFor, "Not everything is kept")
}

func TestDriftIsFoundWhileAResourceIsBehindGit(t *testing.T) {
	t.Parallel()
	const tampered, untouched = "dev/alpha/host/api", "dev/alpha/host/web"
	s := startHosts(t)
	s.land(s.inReview(tampered, `{}`), "done")
	s.land(s.inReview(untouched, `{}`), "done")
	repo := s.clone()
	repo.Replace("net/main.tf", "192.0.2.1", "192.0.2.7")
	repo.Push()
	s.behindItsBack("PUT", "record/api.dev.test", record("api.dev.test", 5))

	found := s.checked(tampered)
	equal(t, "the drift, without what git has changed", found.Drift, []plan.Change{{
		Address: `sandbox_record.host["api"]`, Type: "sandbox_record", Verb: plan.Update,
		Attributes: []plan.Attribute{{Path: "ttl", Before: "5", After: "300"}},
	}})
	equal(t, "it and its neighbour", []string{found.Sync, s.resource(untouched).Sync}, []string{"drifted", "out_of_sync"})
	equal(t, "it is behind git too", found.BehindGit, true)
	b := s.signIn(alpha)
	contains(t, b.text("/resources/"+tampered), "Changed outside Sutler", "behind git too")
	contains(t, b.text("/resources"), "Drifted", "Behind git")
	contains(t, b.text("/notifications"), "Changed outside Sutler")
}
