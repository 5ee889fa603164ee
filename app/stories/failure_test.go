package stories

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func checkOrder(t *testing.T, text, first, second string) {
	t.Helper()
	if i := strings.Index(text, first); i < 0 || !strings.Contains(text[i:], second) || strings.Contains(text[:i], second) {
		t.Errorf("want %q above %q in:\n%s", first, second, text)
	}
}

func TestRejectingAndCancellingCloseTheMergeRequestAndFreeTheName(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{}`)
	s.Decide(Reviewer2, "reject", r, api.Explanation{Reason: " "}).Expect(422, "body.reason")
	s.Decide(Alpha, "reject", r, api.Explanation{Reason: "Mine"}).Expect(403)
	s.Decide(Reviewer2, "reject", r, api.Explanation{Reason: "Use the shared one"}).Expect(200, `"rejected"`)
	s.Approve(Reviewer1, r).Expect(409)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "reviewer-2 rejected it.", "reviewer-2 : Use the shared one")

	s.Engine.Hold("plan")
	second := s.Submit(Alpha, s.Submission("create", Note, `{}`))
	s.Decide(Reviewer2, "cancel", second, nil).Expect(403)
	s.Decide(Alpha, "cancel", second, nil).Expect(200, `"cancelled"`)
	s.Engine.Release("plan")

	s.Land(s.InReview(Note, `{}`), "done")
	s.Await(second, "cancelled")
	s.AwaitOnlyBranches("main")
	Contains(t, s.SignIn(Alpha).Text("/merge-requests/1"), "Closed", "Rejected")
}

func TestAPlanThatFailsOrCreatesNothingHoldsTheRequest(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.Await(s.Submit(Alpha, s.Submission("create", Note, `{"fault": "plan"}`)), "held")
	checkOrder(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "Resource precondition failed This plan was asked to fail.", "Logs")
	s.Approve(Reviewer2, r).Expect(409)
	s.Decide(Alpha, "retry", r, nil).Expect(200, `"planning"`)
	s.Await(r, "held")

	s.Amend(Alpha, r, `{"fault": "empty"}`).Expect(200)
	Contains(t, s.Await(r, "held").WaitingFor, "nothing would be created")

	s.Amend(Alpha, r, `{"fault": ""}`).Expect(200)
	Equal(t, "merge request", s.Land(s.Await(r, "in_review"), "done").MergeRequest.Number, 1)
}

func TestAFailedApplyCanBeRetriedWithoutAMergeRequest(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Touch("fail-apply")
	r := s.Land(s.InReview(Note, `{}`), "failed")
	checkOrder(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "local-exec provisioner error", "Logs")
	s.Call(Alpha, "GET", "/resources/"+Note+"/outputs", nil).Expect(404)
	s.Decide(Alpha, "cancel", r, nil).Expect(409, "Retry it, edit it or revert it")
	s.Call(Alpha, "POST", "/requests", s.Submission("create", Note, `{}`)).Expect(409)
	merged := s.Git("rev-parse", "main")

	// Turning the retry down must not close a request whose file is on main.
	s.Remove("fail-apply")
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Decide(Reviewer2, "reject", s.Await(r, "in_review"), api.Explanation{Reason: "Not now"}).Expect(200, `"held"`)

	s.Decide(Reviewer2, "retry", r, nil).Expect(200)
	retry := s.Await(r, "in_review")
	Equal(t, "the plan replaces only what failed", retry.Plan, &api.Plan{Add: 1, Destroy: 1})
	s.Approve(Reviewer2, r).Expect(409)
	s.Approve(Reviewer2, retry).Expect(422, "Type one to confirm")
	done := s.Land(retry, "done")
	Equal(t, "revision", done.Revision, 2)
	Equal(t, "merge request", done.MergeRequest.Number, 1)
	Equal(t, "main", s.Git("rev-parse", "main"), merged)
}

func TestAFailedApplyCanBeAmendedThroughANewMergeRequest(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.Land(s.InReview(Note, `{"fault": "apply", "gpus": 3}`), "failed")
	s.Amend(Alpha, r, `{"fault": ""}`).Expect(200)
	Equal(t, "merge request", s.Land(s.Await(r, "in_review"), "done").MergeRequest.Number, 2)
	Equal(t, "the value that was not amended", s.Output(Note, "gpus"), "3")
}

func TestRevertingAFailedCreateDestroysWhatWasMade(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{"fault": "apply"}`)
	s.Decide(Alpha, "revert", r, nil).Expect(409, "Cancel the request instead")
	s.Land(r, "failed")
	s.Decide(Alpha, "revert", r, nil).Expect(200)
	revert := s.Await(r, "in_review")
	Equal(t, "plan", revert.Plan, &api.Plan{Destroy: 3})
	Equal(t, "on main before the review", s.OnMain(NoteFile), true)
	Contains(t, s.Land(revert, "cancelled").WaitingFor, "reverted")
	Equal(t, "on main", s.OnMain(NoteFile), false)
	Equal(t, "a new plan starts from nothing", s.InReview(Note, `{}`).Plan, &api.Plan{Add: 3})
}

func TestAResourceCanBeChangedAndSynced(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	state := func() api.Resource {
		return Decode[api.Resource](s.Call(Alpha, "GET", "/resources/"+Note, nil).Expect(200))
	}
	s.Call(Alpha, "POST", "/requests", s.Submission("update", Note, `{"gpus": 1}`)).Expect(404)
	s.Land(s.InReview(Note, `{"text": "first", "gpus": 1}`), "done")
	Equal(t, "values", state().Values, s.Values(`{"text":"first","gpus":1,"fault":""}`))
	Equal(t, "sync", state().Sync, "synced")

	repo := s.Clone()
	repo.Replace(NoteFile, "gpus = 1", "gpus = 5 # Raised by hand.")
	repo.Push()
	Equal(t, "sync after an edit by hand", state().Sync, "out_of_sync")
	sync := s.Await(s.Submit(Alpha, s.Submission("sync", Note, `{}`)), "in_review")
	Equal(t, "merge request of a sync", sync.MergeRequest, nil)
	s.Call(Alpha, "POST", "/requests", s.Submission("update", Note, `{"gpus": 2}`)).Expect(409, "open request")
	s.Land(sync, "done")
	Equal(t, "GPUs", s.Output(Note, "gpus"), "5")

	s.Call(Alpha, "POST", "/requests", s.Submission("update", Note, `{"gpus": 5}`)).Expect(422, "already has")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "second"}`)), "in_review"), "done")
	Contains(t, s.Git("show", "main:"+NoteFile), `text = "second"`, "gpus = 5 # Raised by hand.")
	Equal(t, "sync", state().Sync, "synced")
}

func TestAmendingAfterAConflictKeepsBothChanges(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{"text": "first", "gpus": 2}`), "done")
	r := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 8}`)), "in_review")
	repo := s.Clone()
	repo.Replace(NoteFile, "first", "by hand")
	repo.Push()
	s.AwaitNotice(r, "held")
	s.Amend(Alpha, r, `{}`).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "outputs", []string{s.Output(Note, "text"), s.Output(Note, "gpus")}, []string{"by hand", "8"})
}

func TestABrokenPlatformRepoStopsWorkAndNotThePortal(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"environments/prod/note.tfvars": []byte(`regoin = "east"`)})
	s.Call(Alpha, "POST", "/requests", s.Submission("create", "prod/alpha/note/one", `{}`)).Expect(409, "regoin")

	r := s.InReview(Note, `{}`)
	repo := s.Clone()
	repo.Replace("sutler.hcl", "approvals = 1", "approvals = ")
	repo.Push()
	Contains(t, s.SignIn(Admin).Text("/"), "sutler.hcl:8")
	Contains(t, s.Land(r, "held").WaitingFor, "It is the platform team's turn")
	Contains(t, s.SignIn(Admin).Text("/notifications?show=unread"), r.Title, "On hold")

	repo.Replace("sutler.hcl", "approvals = \n", "approvals = 1\n")
	repo.Push()
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
}
