package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
)

func TestForgeCommitPushedAfterTheApprovalIsNeitherMergedNorRun(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		r := s.inReview(note, `{"gpus": 2}`)
		branch := s.checkout(r)
		branch.Replace(noteFile, "= 2", "= 16")
		s.hold("hold-plan")
		s.approve(reviewer2, r).expect(200)
		pushed := branch.Push()
		s.release("hold-plan")
		held := s.await(r, "held")
		contains(t, held.WaitingFor, "pushed a commit")
		equal(t, "approvals", held.ApprovedBy, []string{})

		// A colleague's review does not turn the branch into a merge request of the platform team's.
		s.site.Review(forgetest.Colleague, 1, true)
		s.awaitApprovalCheck(1, forge.Failed)
		equal(t, "merged by hand", s.site.MergeMR(1), false)

		s.amend(alpha, r, `{"gpus": 4}`).expect(200)
		equal(t, "merge request", s.land(s.await(r, "in_review"), "done").MergeRequest.Number, 2)
		equal(t, "GPUs", s.output(note, "gpus"), "4")
		forgetest.Await(t, "the first merge request is closed", func() bool { return s.mr(r).State == forge.Closed })
		contains(t, branch.Git("ls-remote", "origin", "sutler/"+r.ID+"/1"), pushed)
	})
}

func TestForgeBranchesThatPeopleUpdateDeleteRetargetOrClashWithAreFollowed(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		updated, deleted, clashing := s.inReview(note, `{}`), s.inReview("dev/alpha/note/two", `{}`), s.inReview("dev/alpha/note/three", `{}`)
		retargeted := s.inReview("dev/alpha/note/four", `{}`)

		repo := s.site.Clone(t)
		repo.Git("push", "origin", "main:other")
		repo.Write("environments/dev/alpha/note/three.tfvars", "gpus = 7\n")
		repo.Push()
		repo.Git("push", "origin", "--delete", "sutler/"+deleted.ID+"/1")
		branch := s.checkout(updated)
		branch.Git("merge", "--no-edit", "main")
		branch.Git("push", "origin", "HEAD")
		s.land(updated, "done")

		s.hold("hold-plan")
		s.approve(reviewer2, retargeted).expect(200)
		s.site.Retarget(retargeted.MergeRequest.Number, "other")
		s.release("hold-plan")
		retargeted = s.await(retargeted, "held")
		contains(t, retargeted.WaitingFor, "another branch")
		equal(t, "what is left of plan and approval", append(retargeted.ApprovedBy, retargeted.Seal), []string{""})

		contains(t, s.awaitNotice(clashing, "held").WaitingFor, "three.tfvars was changed in the platform repo")
		contains(t, s.awaitNotice(deleted, "cancelled").WaitingFor, "closed on the forge")
		s.inReview("dev/alpha/note/two", `{}`)
		equal(t, "effects", s.effects(), []string{"one"})

		repo.Git("pull", "--quiet")
		repo.Write(noteFile, "gpus = 9\n")
		repo.Push()
		eventually(t, "the resource is out of sync", func() bool {
			return decode[api.Resource](s.call(alpha, "GET", "/resources/"+note, nil).expect(200)).Sync == "out_of_sync"
		})
	})
}

func TestForgeMergeByHandIsAppliedOnlyAfterItsApproval(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		s.site.Protect(forgetest.Rules{})
		r, b := s.inReview(note, `{}`), s.signIn(alpha)
		equal(t, "merged by hand", s.site.MergeMR(1), true)
		eventually(t, "the merge is noticed", func() bool { return strings.Contains(b.text("/requests/"+r.ID), "was merged on the forge") })
		s.await(r, "in_review")
		equal(t, "effects", s.effects(), []string{})
		s.decide(alpha, "cancel", r, nil).expect(409, "revert")
		s.awaitComment(s.land(r, "done"), "Done")
		equal(t, "effects", s.effects(), []string{"one"})
	})
}

func TestForgeLetsThePlatformTeamMergeWhatAColleagueHasApproved(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		const branch = "sutler/req-aaaaaaaaaa/1" // The name alone makes it no request's.
		repo := s.site.Clone(t)
		repo.Git("checkout", "--quiet", "-b", branch)
		repo.Write("README.md", "First\n")
		repo.Push()
		number := s.site.OpenMR(forgetest.Maintainer, branch)
		s.site.Review(forgetest.Reader, number, true)
		s.awaitLooks()
		s.awaitApprovalCheck(number, forge.Pending)
		equal(t, "merged without a colleague", s.site.MergeMR(number), false)

		for _, text := range []string{"Second\n", "Third\n"} {
			s.site.Review(forgetest.Colleague, number, true)
			s.awaitApprovalCheck(number, forge.Passed)
			repo.Write("README.md", text)
			repo.Push()
			s.awaitApprovalCheck(number, forge.Pending)
		}
		s.site.Review(forgetest.Colleague, number, true)
		s.awaitApprovalCheck(number, forge.Passed)
		s.site.Dismiss(forgetest.Colleague, number)
		s.awaitApprovalCheck(number, forge.Pending)
		s.site.Review(forgetest.Colleague, number, true)
		s.awaitApprovalCheck(number, forge.Passed)
		equal(t, "merged", s.site.MergeMR(number), true)
		equal(t, "Sutler's comments", s.site.MRs()[0].Comments, nil)
	})
}

func TestForgeKeepsTheLastGoodCatalogThroughABadPushAndALostMirror(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		r, repo, b := s.inReview(note, `{}`), s.site.Clone(t), s.signIn(admin)
		repo.Replace("sutler.hcl", `environment "dev" {}`, `environment "dev" {`)
		repo.Push()
		eventually(t, "the fault is logged", func() bool { return strings.Contains(s.read("server.log"), "sutler.hcl is broken") })
		s.stop(syscall.SIGTERM)
		must(t, os.RemoveAll(filepath.Join(s.data, "mirror.git")))
		s.start()
		contains(t, b.text("/"), "roles are those of the last good sutler.hcl", "sutler.hcl:")
		absent(t, s.signIn(alpha).text("/"), "sutler.hcl:")
		s.call(alpha, "GET", "/requests?team=alpha", nil).expect(200)

		repo.Replace("sutler.hcl", `environment "dev" {`, `environment "dev" {}`)
		repo.Push()
		eventually(t, "the notice goes", func() bool { return !strings.Contains(b.text("/"), "last good") })
		s.land(r, "done")
	})
}

func TestABranchWhoseMergeWouldUndoMoreThanItsDiffShowsIsHeld(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitHub, nil).open()
	repo := s.site.Clone(t)
	repo.Git("checkout", "--quiet", "-b", "removal")
	repo.Replace("sutler.hcl", `"sre"`, `"nobody"`)
	removal := repo.Push()
	repo.Git("checkout", "--quiet", "main")
	repo.Write("README.md", "Meanwhile\n")
	forgetest.NextSecond(t)
	other := repo.Push()
	repo.Git("merge", "--no-edit", removal)
	repo.Git("push", "--quiet")
	r := s.inReview(note, `{}`)

	branch := s.checkout(r)
	edit := branch.Git("rev-parse", "HEAD")
	branch.Git("reset", "--hard", other)
	branch.Git("merge", "--no-edit", "--strategy=ours", removal)
	branch.Git("cherry-pick", edit)
	branch.Git("push", "--force", "origin", "HEAD")
	s.approve(reviewer2, r) // It may be refused already.
	contains(t, s.await(r, "held").WaitingFor, "pushed a commit")
}

func TestANewPipelineOnGitLabDoesNotLeaveARequestFreeToMerge(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitLab, nil).open()
	head := s.awaitComment(s.inReview(note, `{}`), "In review").Head
	s.site.Hand.(*forgetest.FakeGitLab).RunPipeline(head)
	s.awaitApprovalCheck(1, forge.Pending)
}
