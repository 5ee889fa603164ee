package e2e

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func checkOrder(t *testing.T, text, first, second string) {
	t.Helper()
	if i := strings.Index(text, first); i < 0 || !strings.Contains(text[i:], second) || strings.Contains(text[:i], second) {
		t.Errorf("want %q above %q in:\n%s", first, second, text)
	}
}

func TestRejectingAndCancellingCloseTheMergeRequestAndFreeTheName(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{}`)
	s.decide(reviewer2, "reject", r, api.Explanation{Reason: " "}).expect(422, "body.reason")
	s.decide(alpha, "reject", r, api.Explanation{Reason: "Mine"}).expect(403)
	s.decide(reviewer2, "reject", r, api.Explanation{Reason: "Use the shared one"}).expect(200, `"rejected"`)
	s.approve(reviewer1, r).expect(409)
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "reviewer-2 rejected it. reviewer-2 : Use the shared one")

	s.hold("hold-plan")
	second := s.submit(alpha, s.wish("create", note, `{}`))
	s.decide(reviewer2, "cancel", second, nil).expect(403)
	s.decide(alpha, "cancel", second, nil).expect(200, `"cancelled"`)
	s.release("hold-plan")

	s.land(s.inReview(note, `{}`), "done")
	s.await(second, "cancelled")
	s.awaitOnlyBranches("main")
	contains(t, s.signIn(alpha).text("/merge-requests/1"), "Closed", "Rejected")
}

func TestAPlanThatFailsOrCreatesNothingHoldsTheRequest(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.await(s.submit(alpha, s.wish("create", note, `{"fault": "plan"}`)), "held")
	checkOrder(t, s.signIn(alpha).text("/requests/"+r.ID), "Resource precondition failed This plan was asked to fail.", "Logs")
	s.approve(reviewer2, r).expect(409)
	s.decide(alpha, "retry", r, nil).expect(200, `"planning"`)
	s.await(r, "held")

	s.amend(alpha, r, `{"fault": "empty"}`).expect(200)
	contains(t, s.await(r, "held").WaitingFor, "would create nothing")

	s.amend(alpha, r, `{"fault": ""}`).expect(200)
	equal(t, "merge request", s.land(s.await(r, "in_review"), "done").MergeRequest.Number, 1)
}

func TestAFailedApplyCanBeRetriedWithoutAMergeRequest(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.hold("fail-apply")
	r := s.land(s.inReview(note, `{}`), "failed")
	checkOrder(t, s.signIn(alpha).text("/requests/"+r.ID), "local-exec provisioner error", "Logs")
	s.call(alpha, "GET", "/resources/"+note+"/outputs", nil).expect(404)
	s.decide(alpha, "cancel", r, nil).expect(409, "Retry, amend or revert")
	s.call(alpha, "POST", "/requests", s.wish("create", note, `{}`)).expect(409)
	merged := s.git("rev-parse", "main")

	// Turning the retry down must not close a request whose file is on main.
	s.release("fail-apply")
	s.decide(alpha, "retry", r, nil).expect(200)
	s.decide(reviewer2, "reject", s.await(r, "in_review"), api.Explanation{Reason: "Not now"}).expect(200, `"held"`)

	s.decide(reviewer2, "retry", r, nil).expect(200)
	retry := s.await(r, "in_review")
	equal(t, "the plan replaces only what failed", retry.Plan, &api.Plan{Add: 1, Destroy: 1})
	s.approve(reviewer2, r).expect(409)
	s.approve(reviewer2, retry).expect(422, "Type one to confirm")
	done := s.land(retry, "done")
	equal(t, "revision", done.Revision, 2)
	equal(t, "merge request", done.MergeRequest.Number, 1)
	equal(t, "main", s.git("rev-parse", "main"), merged)
}

func TestAFailedApplyCanBeAmendedThroughANewMergeRequest(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.land(s.inReview(note, `{"fault": "apply", "gpus": 3}`), "failed")
	s.amend(alpha, r, `{"fault": ""}`).expect(200)
	equal(t, "merge request", s.land(s.await(r, "in_review"), "done").MergeRequest.Number, 2)
	equal(t, "the value that was not amended", s.output(note, "gpus"), "3")
}

func TestRevertingAFailedCreateDestroysWhatWasMade(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{"fault": "apply"}`)
	s.decide(alpha, "revert", r, nil).expect(409, "Cancel the request instead")
	s.land(r, "failed")
	s.decide(alpha, "revert", r, nil).expect(200)
	revert := s.await(r, "in_review")
	equal(t, "plan", revert.Plan, &api.Plan{Destroy: 3})
	equal(t, "on main before the review", s.onMain(noteFile), true)
	contains(t, s.land(revert, "cancelled").WaitingFor, "reverted")
	equal(t, "on main", s.onMain(noteFile), false)
	equal(t, "a new plan starts from nothing", s.inReview(note, `{}`).Plan, &api.Plan{Add: 3})
}

func TestAResourceCanBeChangedAndSynced(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	state := func() api.Resource {
		return decode[api.Resource](s.call(alpha, "GET", "/resources/"+note, nil).expect(200))
	}
	s.call(alpha, "POST", "/requests", s.wish("update", note, `{"gpus": 1}`)).expect(404)
	s.land(s.inReview(note, `{"text": "first", "gpus": 1}`), "done")
	equal(t, "values", state().Values, s.values(`{"text":"first","gpus":1,"fault":""}`))
	equal(t, "sync", state().Sync, "synced")

	repo := s.clone()
	repo.Replace(noteFile, "gpus = 1", "gpus = 5 # Raised by hand.")
	repo.Push()
	equal(t, "sync after an edit by hand", state().Sync, "out_of_sync")
	sync := s.await(s.submit(alpha, s.wish("sync", note, `{}`)), "in_review")
	equal(t, "merge request of a sync", sync.MergeRequest, nil)
	s.call(alpha, "POST", "/requests", s.wish("update", note, `{"gpus": 2}`)).expect(409, "open request")
	s.land(sync, "done")
	equal(t, "GPUs", s.output(note, "gpus"), "5")

	s.call(alpha, "POST", "/requests", s.wish("update", note, `{"gpus": 5}`)).expect(422, "already has")
	s.land(s.await(s.submit(alpha, s.wish("update", note, `{"text": "second"}`)), "in_review"), "done")
	contains(t, s.git("show", "main:"+noteFile), `text = "second"`, "gpus = 5 # Raised by hand.")
	equal(t, "sync", state().Sync, "synced")
}

func TestAmendingAfterAConflictKeepsBothChanges(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview(note, `{"text": "first", "gpus": 2}`), "done")
	r := s.await(s.submit(alpha, s.wish("update", note, `{"gpus": 8}`)), "in_review")
	repo := s.clone()
	repo.Replace(noteFile, "first", "by hand")
	repo.Push()
	s.awaitNotice(r, "held")
	s.amend(alpha, r, `{}`).expect(200)
	s.land(s.await(r, "in_review"), "done")
	equal(t, "outputs", []string{s.output(note, "text"), s.output(note, "gpus")}, []string{"by hand", "8"})
}

func TestABrokenPlatformRepoStopsWorkAndNotThePortal(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"environments/prod/note.tfvars": []byte(`regoin = "east"`)})
	s.call(alpha, "POST", "/requests", s.wish("create", "prod/alpha/note/one", `{}`)).expect(409, "regoin")

	r := s.inReview(note, `{}`)
	repo := s.clone()
	repo.Replace("sutler.hcl", "approvals = 1", "approvals = ")
	repo.Push()
	contains(t, s.signIn(admin).text("/"), "sutler.hcl:8")
	contains(t, s.land(r, "held").WaitingFor, "mend the platform repo")

	repo.Replace("sutler.hcl", "approvals = \n", "approvals = 1\n")
	repo.Push()
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")
}
