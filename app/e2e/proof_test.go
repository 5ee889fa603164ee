package e2e

import (
	"fmt"
	"path"
	"path/filepath"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

// startDoomed starts the demo with an engine that is killed in its first apply: before it has made anything, or after it has
// made everything and saved no state.
func startDoomed(t *testing.T, makes bool) *server {
	s := newServer(t)
	s.write("engine", fmt.Sprintf(`#!/bin/sh
[ "$1" = apply ] && rm %q 2>/dev/null || exec %q "$@"
%t && TF_HTTP_UPDATE_METHOD=PUT TF_HTTP_UNLOCK_METHOD=PUT %[2]q "$@"
rm -f errored.tfstate
kill -9 $$
`, filepath.Join(s.scratch, "die"), engine, makes))
	s.hold("die")
	s.env = append(s.env, "SUTLER_ENGINE="+filepath.Join(s.scratch, "engine"))
	return s.start()
}

func bucketExists(t *testing.T, s *server, name string) bool {
	t.Helper()
	exists, err := s3Client(t, s.sandboxAddress("s3"), "any", "any").BucketExists(t.Context(), name)
	must(t, err)
	return exists
}

func (s *server) stateVersion(resource string) int64 {
	s.t.Helper()
	return decode[[]api.StateVersion](s.call(admin, "GET", "/resources/"+resource+"/state", nil).expect(200))[0].Version
}

func (s *server) restoreState(resource string, version int64) {
	s.t.Helper()
	body := api.Restoring{Version: version, Latest: s.stateVersion(resource), Confirm: path.Base(resource), Reason: "For a test"}
	s.call(admin, "POST", "/resources/"+resource+"/state/restore", body).expect(204)
}

// goOn takes one of the ways on from a stopped request, and waits for the plan.
func (s *server) goOn(verb string, r api.Request, phase string) api.Request {
	s.t.Helper()
	s.decide(alpha, verb, r, nil).expect(200)
	return s.await(r, phase)
}

func TestARevertAfterAnUnseenApplyWarnsThatTheThingMayRemain(t *testing.T) {
	t.Parallel()
	const warning = "All or part of the resource may remain"
	s := startDoomed(t, true)
	b := s.signIn(alpha)
	r := s.land(s.inReview("dev/alpha/bucket/datasets", `{}`), "interrupted")
	s.unlock(r)
	r = s.goOn("revert", r, "in_review")
	contains(t, r.Caution, warning)
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), warning)

	r = s.land(r, "cancelled")
	equal(t, "the bucket exists, and may remain", []bool{bucketExists(t, s, "alpha-dev-datasets"), r.MayRemain}, []bool{true, true})
	comment := s.awaitMergeRequest(r, "sutler/apply Passed Applied")
	for _, text := range []string{r.WaitingFor, b.text("/requests/" + r.ID), b.text("/notifications"), comment} {
		contains(t, text, warning)
		absent(t, text, "was reverted", "Reverted")
	}
}

func TestAnImportThatFindsNothingGoesBackToCreating(t *testing.T) {
	t.Parallel()
	s := startDoomed(t, false)
	r := s.land(s.inReview("dev/alpha/bucket/datasets", `{}`), "interrupted")
	r = s.goOn("import", r, "held")
	contains(t, r.WaitingFor, "goes back to creating it")
	r = s.land(s.goOn("retry", r, "in_review"), "done")
	equal(t, "its action and caution", []string{r.Action, r.Caution}, []string{"create", ""})
	equal(t, "the bucket exists", bucketExists(t, s, "alpha-dev-datasets"), true)
}

func TestABucketThatItsStateHasLostIsImportedAgainAndNeverCalledDeleted(t *testing.T) {
	t.Parallel()
	const resource, bucket = "dev/alpha/bucket/datasets", "alpha-dev-datasets"
	s := startSandbox(t)
	s.land(s.inReview(resource, `{}`), "done")
	s.behindItsBack("DELETE", "bucket/"+bucket, "")
	r := s.land(s.await(s.askTo("delete", resource), "in_review"), "done")
	equal(t, "the end of a bucket that the engine found gone", r.WaitingFor, "It is deleted.")
	empty := s.stateVersion(resource)

	s.land(s.inReview(resource, `{}`), "done")
	s.restoreState(resource, empty)
	r = s.land(s.await(s.submit(alpha, s.wish("sync", resource, `{}`)), "in_review"), "failed")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "exists already", "Import it instead", "Stop managing it")
	equal(t, "the plan", *s.land(s.goOn("import", r, "in_review"), "done").Plan, api.Plan{Import: 1})
	equal(t, "afterwards", s.checked(resource).Sync, "synced")

	s.restoreState(resource, empty)
	r = s.await(s.askTo("delete", resource), "in_review")
	contains(t, r.Caution, "may remain", "The state lacks objects")
	r = s.land(r, "done")
	equal(t, "the bucket exists, and may remain", []bool{bucketExists(t, s, bucket), r.MayRemain}, []bool{true, true})
	absent(t, r.WaitingFor, "is deleted")
}

func TestEntriesThatASharedStateHasLostAreRepairedOneByOne(t *testing.T) {
	t.Parallel()
	const kept, imported, dropped = "dev/alpha/host/kept", "dev/alpha/host/imported", "dev/alpha/host/dropped"
	s := startHosts(t)
	s.land(s.inReview(kept, `{}`), "done")
	early := s.stateVersion(kept)
	s.land(s.inReview(imported, `{}`), "done")
	s.land(s.inReview(dropped, `{}`), "done")
	s.restoreState(kept, early)

	r := s.await(s.submit(alpha, s.wish("sync", imported, `{}`)), "held")
	s.decide(reviewer2, "accept", r, api.Consent{Seal: r.Seal}).expect(200)
	r = s.land(s.await(r, "in_review"), "failed")
	s.land(s.goOn("import", r, "in_review"), "done")

	r = s.land(s.await(s.submit(alpha, s.wish("sync", dropped, `{}`)), "in_review"), "failed")
	r = s.land(s.goOn("forget", r, "in_review"), "done")
	contains(t, r.WaitingFor, "no longer manages it")
	s.call(alpha, "GET", "/resources/"+dropped+"/outputs", nil).expect(404)

	r = s.land(s.await(s.submit(alpha, s.wish("sync", imported, `{}`)), "in_review"), "done")
	equal(t, "what is left to do", *r.Plan, api.Plan{})
	equal(t, "the others", []string{s.checked(kept).Sync, s.resource(imported).Sync}, []string{"synced", "synced"})
	equal(t, "the record that was let go", timeToLive(t, s.sandboxAddress("dns"), "dropped.dev.test"), 300)
}
