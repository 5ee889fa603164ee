package stories

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func checkNothingLanded(s *Server, file string) {
	s.T.Helper()
	Equal(s.T, "merged", s.OnMain(file), false)
	Equal(s.T, "effects", s.Effects(), []string{})
}

func checkoutBranch(s *Server, r api.Request) testrepo.Checkout {
	s.T.Helper()
	repo := s.Clone()
	repo.Git("checkout", "--quiet", "sutler/"+r.ID+"/1")
	return repo
}

func TestProdTakesTwoApprovalsAndAPressOnApply(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview("prod/alpha/note/one", `{}`)
	consent := api.Consent{Seal: r.Seal}

	s.Approve(Reviewer1, r).Expect(200, "Waiting for 1 more approval")
	s.Approve(Reviewer1, r).Expect(409, "needs another reviewer")
	s.Decide(Reviewer1, "apply", r, consent).Expect(409)
	s.Approve(Reviewer2, r).Expect(200)
	s.Await(r, "approved")
	checkNothingLanded(s, "environments/prod/alpha/note/one.tfvars")

	s.Decide(Alpha, "apply", r, consent).Expect(403)
	s.Decide(Reviewer1, "apply", r, api.Consent{Seal: "another"}).Expect(409)
	s.Decide(Reviewer1, "apply", r, consent).Expect(200)
	s.Decide(Reviewer1, "apply", r, consent).Expect(409)
	s.Await(r, "done")
	Equal(t, "effects", s.Effects(), []string{"one"})
}

func TestAnApprovalIsOnlyForThePlanThatWasOnScreen(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Engine.Hold("plan")
	r := s.Submit(Alpha, s.Submission("create", "prod/alpha/note/one", `{"gpus": 2}`))
	s.Approve(Reviewer2, r).Expect(409, "not ready yet")
	s.Engine.Release("plan")
	two := s.Await(r, "in_review")
	s.Approve(Reviewer1, two).Expect(200)

	tab := s.SignIn(Reviewer2)
	page := tab.Page("/requests/" + r.ID)
	s.Engine.Hold("plan")
	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(200)
	s.Approve(Reviewer2, two).Expect(409, "not ready yet")
	s.Engine.Release("plan")
	sixteen := s.Await(r, "in_review")
	Equal(t, "approvals after the amendment", sixteen.ApprovedBy, []string{})
	Equal(t, "the merge request is reused", sixteen.MergeRequest, two.MergeRequest)

	s.Approve(Reviewer2, two).Expect(409, "changed after you read it")
	tab.Post("/requests/"+r.ID+"/approve", url.Values{"seal": {page.Input("seal")}}).Expect(409, "changed after you read it")
	live := tab.Page(page.Find(LivePath.String())).Expect(286, "The plan has changed")
	Equal(t, "the open tab is handed the new seal", strings.Contains(live.Body, sixteen.Seal), false)
	checkNothingLanded(s, "environments/prod/alpha/note/one.tfvars")

	s.LandInProd(sixteen, "done")
	Equal(t, "GPUs", s.Output("prod/alpha/note/one", "gpus"), "16")
}

func TestACommitPushedAfterTheApprovalIsNeitherMergedNorRun(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{"gpus": 2}`)
	branch := checkoutBranch(s, r)
	branch.Replace(NoteFile, "= 2", "= 16")

	s.Engine.Hold("plan")
	s.Approve(Reviewer2, r).Expect(200)
	pushed := branch.Push()
	s.Engine.Release("plan")
	held := s.Await(r, "held")
	Contains(t, held.WaitingFor, "pushed their own commit")
	Equal(t, "approvals", held.ApprovedBy, []string{})
	checkNothingLanded(s, NoteFile)
	s.Decide(Alpha, "retry", r, nil).Expect(409, "Edit the request")

	s.Amend(Alpha, r, `{"gpus": 4}`).Expect(200)
	r = s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "merge request", r.MergeRequest.Number, 2)
	Equal(t, "GPUs", s.Output(Note, "gpus"), "4")
	s.AwaitOnlyBranches("main", "sutler/"+r.ID+"/1")
	Equal(t, "the person's branch", s.Git("rev-parse", "sutler/"+r.ID+"/1"), pushed)
	Contains(t, s.SignIn(Alpha).Text("/merge-requests/1"), "Closed")
}

func TestNobodyApprovesWhatTheyWroteOrAmended(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	written := s.Await(s.Submit(Reviewer1, s.Submission("create", Note, `{}`)), "in_review")
	amended := s.InReview("dev/alpha/note/two", `{}`)
	s.Amend(Reviewer1, amended, `{"gpus": 1}`).Expect(200)
	s.Amend(Alpha, amended, `{"gpus": 2}`).Expect(200)

	browser := s.SignIn(Reviewer1)
	for _, r := range []api.Request{written, s.Await(amended, "in_review")} {
		s.Approve(Reviewer1, r).Expect(403, "another reviewer")
		browser.Post("/requests/"+r.ID+"/approve", url.Values{"seal": {r.Seal}}).Expect(403, "another reviewer")
		Equal(t, "the page offers Approve", strings.Contains(browser.Text("/requests/"+r.ID), "Approve this plan"), false)
		s.Approve(Alpha, r).Expect(403)
		s.Approve(Admin, r).Expect(403)
	}
	Contains(t, browser.Text("/inbox"), "Nothing is waiting for you")

	// On the embedded forge, the nearest thing to an approval is merging the branch by hand.
	repo := s.Clone()
	repo.Git("merge", "--no-ff", "--no-edit", "origin/sutler/"+written.ID+"/1")
	repo.Git("push", "origin", "main")
	Eventually(t, "the merge is noticed", func() bool {
		return strings.Contains(browser.Text("/requests/"+written.ID), "was merged outside Sutler")
	})
	s.Await(written, "in_review")
	Equal(t, "effects", s.Effects(), []string{})
	s.Decide(Reviewer1, "cancel", written, nil).Expect(409, "revert")

	s.Land(written, "done")
	Equal(t, "effects", s.Effects(), []string{"one"})
}

func TestAnApprovalSurvivesOnlyWhatLeavesThePlanAsItWas(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		change func(*Server)
		// differs is what the page says has changed, or "" if the approval holds.
		differs string
	}{
		"another request lands": {change: func(s *Server) { s.Land(s.InReview("dev/alpha/note/other", `{}`), "done") }},
		"an unrelated commit": {change: func(s *Server) {
			repo := s.Clone()
			repo.Write("modules/other/main.tf", "# Another module.\n")
			repo.Write("environments/prod/note.tfvars", `region = "east"`)
			repo.Push()
			s.Git("gc", "--quiet", "--prune=now")
		}},
		"a comment in the module": {differs: "What differs: the module (the platform team's code), its providers", change: func(s *Server) {
			repo := s.Clone()
			repo.Replace("modules/note/main.tf", "locals {", "# Only a comment.\nlocals {")
			repo.Push()
		}},
		"a module that it calls": {differs: "What differs: the module", change: func(s *Server) {
			repo := s.Clone()
			repo.Write("modules/note-part/extra.tf", "# Only a comment.\n")
			repo.Push()
		}},
		"a platform value": {differs: `- input.region: "north" + input.region: "west"`, change: func(s *Server) {
			repo := s.Clone()
			repo.Replace("environments/dev/note.tfvars", "north", "west")
			repo.Push()
		}},
		"only a sensitive value": {differs: "What differs: the planned changes. The difference is in a sensitive value", change: func(s *Server) {
			s.Stop(syscall.SIGTERM)
			s.Write("token", "rotated-token-22aa")
			s.Start()
		}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := StartNotes(t, nil)
			r := s.InReview(Note, `{}`)
			tt.change(s)
			if tt.differs == "" {
				Equal(t, "seal", s.Land(r, "done").Seal, r.Seal)
				return
			}
			again := s.Land(r, "in_review")
			Equal(t, "approvals", again.ApprovedBy, []string{})
			checkNothingLanded(s, NoteFile)
			Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "Changed since it was approved", tt.differs)
			s.Approve(Reviewer2, r).Expect(409)
			s.Land(again, "done")
		})
	}
}

func TestWhatPeopleDoOnTheForgeIsFollowed(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	updated, deleted, clashing := s.InReview(Note, `{}`), s.InReview("dev/alpha/note/two", `{}`), s.InReview("dev/alpha/note/three", `{}`)

	repo := s.Clone()
	repo.Write("environments/dev/alpha/note/three.tfvars", "gpus = 7\n")
	repo.Push()
	repo.Git("push", "origin", "--delete", "sutler/"+deleted.ID+"/1")
	branch := checkoutBranch(s, updated)
	branch.Git("merge", "--no-edit", "main")
	branch.Git("push", "origin", "HEAD")

	s.Land(updated, "done")
	Contains(t, s.AwaitNotice(clashing, "held").WaitingFor, "three.tfvars was changed in the repository")
	Equal(t, "the person's file", s.Git("show", "main:environments/dev/alpha/note/three.tfvars"), "gpus = 7")
	Contains(t, s.AwaitNotice(deleted, "cancelled").WaitingFor, "Someone closed the")
	s.InReview("dev/alpha/note/two", `{}`)
}
