package e2e

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const (
	note     = "dev/alpha/note/one"
	noteFile = "environments/dev/alpha/note/one.tfvars"
)

func (s *server) checkNothingLanded(file string) {
	s.t.Helper()
	equal(s.t, "merged", s.onMain(file), false)
	equal(s.t, "effects", s.effects(), []string{})
}

func (s *server) branchOf(r api.Request) testrepo.Checkout {
	s.t.Helper()
	repo := s.clone()
	repo.Git("checkout", "--quiet", "sutler/"+r.ID+"/1")
	return repo
}

func TestProdTakesTwoApprovalsAndAPressOnApply(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview("prod/alpha/note/one", `{}`)
	consent := api.Consent{Seal: r.Seal}

	s.approve(reviewer1, r).expect(200, "Waiting for 1 more approval")
	s.approve(reviewer1, r).expect(409, "needs another reviewer")
	s.decide(reviewer1, "apply", r, consent).expect(409)
	s.approve(reviewer2, r).expect(200)
	s.await(r, "approved")
	s.checkNothingLanded("environments/prod/alpha/note/one.tfvars")

	s.decide(alpha, "apply", r, consent).expect(403)
	s.decide(reviewer1, "apply", r, api.Consent{Seal: "another"}).expect(409)
	s.decide(reviewer1, "apply", r, consent).expect(200)
	s.decide(reviewer1, "apply", r, consent).expect(409)
	s.await(r, "done")
	equal(t, "effects", s.effects(), []string{"one"})
}

func TestAnApprovalIsOnlyForThePlanThatWasOnScreen(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.hold("hold-plan")
	r := s.submit(alpha, s.wish("create", "prod/alpha/note/one", `{"gpus": 2}`))
	s.approve(reviewer2, r).expect(409, "not ready yet")
	s.release("hold-plan")
	two := s.await(r, "in_review")
	s.approve(reviewer1, two).expect(200)

	tab := s.signIn(reviewer2)
	page := tab.page("/requests/" + r.ID)
	s.hold("hold-plan")
	s.amend(alpha, r, `{"gpus": 16}`).expect(200)
	s.approve(reviewer2, two).expect(409, "not ready yet")
	s.release("hold-plan")
	sixteen := s.await(r, "in_review")
	equal(t, "approvals after the amendment", sixteen.ApprovedBy, []string{})
	equal(t, "the merge request is reused", sixteen.MergeRequest, two.MergeRequest)

	s.approve(reviewer2, two).expect(409, "changed after you read it")
	tab.post("/requests/"+r.ID+"/approve", url.Values{"seal": {page.input("seal")}}).expect(409, "changed after you read it")
	live := tab.page(page.find(`hx-get="([^"]*/live[^"]*)"`)).expect(286, "The plan has changed")
	equal(t, "the open tab is handed the new seal", strings.Contains(live.body, sixteen.Seal), false)
	s.checkNothingLanded("environments/prod/alpha/note/one.tfvars")

	s.landInProd(sixteen, "done")
	equal(t, "GPUs", s.output("prod/alpha/note/one", "gpus"), "16")
}

func TestACommitPushedAfterTheApprovalIsNeitherMergedNorRun(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{"gpus": 2}`)
	branch := s.branchOf(r)
	branch.Replace(noteFile, "= 2", "= 16")

	s.hold("hold-plan")
	s.approve(reviewer2, r).expect(200)
	pushed := branch.Push()
	s.release("hold-plan")
	held := s.await(r, "held")
	contains(t, held.WaitingFor, "pushed a commit")
	equal(t, "approvals", held.ApprovedBy, []string{})
	s.checkNothingLanded(noteFile)
	s.decide(alpha, "retry", r, nil).expect(409, "Amend")

	s.amend(alpha, r, `{"gpus": 4}`).expect(200)
	r = s.land(s.await(r, "in_review"), "done")
	equal(t, "merge request", r.MergeRequest.Number, 2)
	equal(t, "GPUs", s.output(note, "gpus"), "4")
	s.awaitOnlyBranches("main", "sutler/"+r.ID+"/1")
	equal(t, "the person's branch", s.git("rev-parse", "sutler/"+r.ID+"/1"), pushed)
	contains(t, s.signIn(alpha).text("/merge-requests/1"), "Closed")
}

func TestNobodyApprovesWhatTheyWroteOrAmended(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	written := s.await(s.submit(reviewer1, s.wish("create", note, `{}`)), "in_review")
	amended := s.inReview("dev/alpha/note/two", `{}`)
	s.amend(reviewer1, amended, `{"gpus": 1}`).expect(200)
	s.amend(alpha, amended, `{"gpus": 2}`).expect(200)

	browser := s.signIn(reviewer1)
	for _, r := range []api.Request{written, s.await(amended, "in_review")} {
		s.approve(reviewer1, r).expect(403, "another reviewer")
		browser.post("/requests/"+r.ID+"/approve", url.Values{"seal": {r.Seal}}).expect(403, "another reviewer")
		equal(t, "the page offers Approve", strings.Contains(browser.text("/requests/"+r.ID), "Approve this plan"), false)
		s.approve(alpha, r).expect(403)
		s.approve(admin, r).expect(403)
	}
	contains(t, browser.text("/inbox"), "Nothing is waiting for you")

	// On the embedded forge, the nearest thing to an approval is merging the branch by hand.
	repo := s.clone()
	repo.Git("merge", "--no-ff", "--no-edit", "origin/sutler/"+written.ID+"/1")
	repo.Git("push", "origin", "main")
	eventually(t, "the merge is noticed", func() bool { return strings.Contains(browser.text("/requests/"+written.ID), "was merged on the forge") })
	s.await(written, "in_review")
	equal(t, "effects", s.effects(), []string{})
	s.decide(reviewer1, "cancel", written, nil).expect(409, "revert")

	s.land(written, "done")
	equal(t, "effects", s.effects(), []string{"one"})
}

func TestAnApprovalSurvivesOnlyWhatLeavesThePlanAsItWas(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		change func(*server)
		// differs is what the page says has changed, or "" if the approval holds.
		differs string
	}{
		"another request lands": {change: func(s *server) { s.land(s.inReview("dev/alpha/note/other", `{}`), "done") }},
		"an unrelated commit": {change: func(s *server) {
			repo := s.clone()
			repo.Write("modules/other/main.tf", "# Another module.\n")
			repo.Write("environments/prod/note.tfvars", `region = "east"`)
			repo.Push()
			s.git("gc", "--quiet", "--prune=now")
		}},
		"a comment in the module": {differs: "What differs: the module, its providers, the platform's settings or the engine.", change: func(s *server) {
			repo := s.clone()
			repo.Replace("modules/note/main.tf", "locals {", "# Only a comment.\nlocals {")
			repo.Push()
		}},
		"a module that it calls": {differs: "What differs: the module", change: func(s *server) {
			repo := s.clone()
			repo.Write("modules/note-part/extra.tf", "# Only a comment.\n")
			repo.Push()
		}},
		"a platform value": {differs: `- input.region: "north" + input.region: "west"`, change: func(s *server) {
			repo := s.clone()
			repo.Replace("environments/dev/note.tfvars", "north", "west")
			repo.Push()
		}},
		"only a sensitive value": {differs: "What differs: the planned changes. The difference is in a sensitive value", change: func(s *server) {
			s.stop(syscall.SIGTERM)
			s.write("token", "rotated-token-22aa")
			s.start()
		}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startNotes(t, nil)
			r := s.inReview(note, `{}`)
			tt.change(s)
			if tt.differs == "" {
				equal(t, "seal", s.land(r, "done").Seal, r.Seal)
				return
			}
			again := s.land(r, "in_review")
			equal(t, "approvals", again.ApprovedBy, []string{})
			s.checkNothingLanded(noteFile)
			contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "Changed since it was approved", tt.differs)
			s.approve(reviewer2, r).expect(409)
			s.land(again, "done")
		})
	}
}

func TestAModuleThatUsesItsOwnPathKeepsItsApproval(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"modules/note/path.tf": []byte(`resource "terraform_data" "path" { input = [abspath(path.module), path.cwd] }`)})
	s.land(s.inReview(note, `{}`), "done")
}

func TestWhatPeopleDoOnTheForgeIsFollowed(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	updated, deleted, clashing := s.inReview(note, `{}`), s.inReview("dev/alpha/note/two", `{}`), s.inReview("dev/alpha/note/three", `{}`)

	repo := s.clone()
	repo.Write("environments/dev/alpha/note/three.tfvars", "gpus = 7\n")
	repo.Push()
	repo.Git("push", "origin", "--delete", "sutler/"+deleted.ID+"/1")
	branch := s.branchOf(updated)
	branch.Git("merge", "--no-edit", "main")
	branch.Git("push", "origin", "HEAD")

	s.land(updated, "done")
	contains(t, s.awaitNotice(clashing, "held").WaitingFor, "three.tfvars was changed in the platform repo")
	equal(t, "the person's file", s.git("show", "main:environments/dev/alpha/note/three.tfvars"), "gpus = 7")
	contains(t, s.awaitNotice(deleted, "cancelled").WaitingFor, "closed on the forge")
	s.inReview("dev/alpha/note/two", `{}`)
}
