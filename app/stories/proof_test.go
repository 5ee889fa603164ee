package stories

import (
	"path"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func stateVersion(s *Server, resource string) int64 {
	s.T.Helper()
	return Decode[[]api.StateVersion](s.Call(Admin, "GET", "/resources/"+resource+"/state", nil).Expect(200))[0].Version
}

func restoreState(s *Server, resource string, version int64) {
	s.T.Helper()
	body := api.Restoring{Version: version, Latest: stateVersion(s, resource), Confirm: path.Base(resource), Reason: "For a test"}
	s.Call(Admin, "POST", "/resources/"+resource+"/state/restore", body).Expect(204)
}

func TestABucketThatItsStateHasLostIsImportedAgainAndNeverCalledDeleted(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const resource, bucket = "dev/alpha/bucket/datasets", "alpha-dev-datasets"
	s := StartSandbox(t)
	s.Land(s.InReview(resource, `{}`), "done")
	s.Tamper("DELETE", "bucket/"+bucket, "")
	r := s.Land(s.Await(s.AskTo("delete", resource), "in_review"), "done")
	Equal(t, "the end of a bucket that the engine found gone", r.WaitingFor, "It is deleted.")
	empty := stateVersion(s, resource)

	s.Land(s.InReview(resource, `{}`), "done")
	restoreState(s, resource, empty)
	r = s.Land(s.Await(s.Submit(Alpha, s.Submission("sync", resource, `{}`)), "in_review"), "failed")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "exists already", "Import it instead", "Stop managing it")
	Equal(t, "the plan", *s.Land(s.GoOn("import", r, "in_review"), "done").Plan, api.Plan{Import: 1})
	Equal(t, "afterwards", s.CheckDrift(resource).Sync, "synced")

	restoreState(s, resource, empty)
	r = s.Await(s.AskTo("delete", resource), "in_review")
	Contains(t, r.Caution, "may remain", "Some parts are missing from the record")
	r = s.Land(r, "done")
	Equal(t, "the bucket exists, and may remain", []bool{BucketExists(t, s, bucket), r.MayRemain}, []bool{true, true})
	Absent(t, r.WaitingFor, "is deleted")
}

func TestEntriesThatASharedStateHasLostAreRepairedOneByOne(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const kept, imported, dropped = "dev/alpha/host/kept", "dev/alpha/host/imported", "dev/alpha/host/dropped"
	s := startHosts(t)
	s.Land(s.InReview(kept, `{}`), "done")
	early := stateVersion(s, kept)
	s.Land(s.InReview(imported, `{}`), "done")
	s.Land(s.InReview(dropped, `{}`), "done")
	restoreState(s, kept, early)

	r := s.Await(s.Submit(Alpha, s.Submission("sync", imported, `{}`)), "held")
	s.Decide(Reviewer2, "accept", r, api.Consent{Seal: r.Seal}).Expect(200)
	r = s.Land(s.Await(r, "in_review"), "failed")
	s.Land(s.GoOn("import", r, "in_review"), "done")

	r = s.Land(s.Await(s.Submit(Alpha, s.Submission("sync", dropped, `{}`)), "in_review"), "failed")
	r = s.Land(s.GoOn("forget", r, "in_review"), "done")
	Contains(t, r.WaitingFor, "no longer manages it")
	s.Call(Alpha, "GET", "/resources/"+dropped+"/outputs", nil).Expect(404)

	r = s.Land(s.Await(s.Submit(Alpha, s.Submission("sync", imported, `{}`)), "in_review"), "done")
	Equal(t, "what is left to do", *r.Plan, api.Plan{})
	Equal(t, "the others", []string{s.CheckDrift(kept).Sync, s.Resource(imported).Sync}, []string{"synced", "synced"})
	Equal(t, "the record that was let go", TimeToLive(t, s.SandboxAddress("dns"), "dropped.dev.test"), 300)
}
