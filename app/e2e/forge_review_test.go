package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
)

// review approves on the forge, in a later second than the plan was posted.
func (s sited) review(who string, r api.Request) {
	s.t.Helper()
	forgetest.NextSecond(s.t)
	s.site.Review(who, r.MergeRequest.Number, true)
}

func (s sited) awaitApprovers(r api.Request, want ...string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint("the approvers are ", want), func() bool { return fmt.Sprint(s.get(r).ApprovedBy) == fmt.Sprint(want) })
}

func TestForgeReviewsCountOnlyWhereAllowedAndOnlyForThePlanThatWasPosted(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil)
		repo := s.site.Clone(t)
		repo.Replace("sutler.hcl", `environment "dev" {}`, fmt.Sprintf(`
forge_accounts = { %q = "reviewer-1@example.com", %q = "Reviewer-2@example.com" }
environment "dev" {}
environment "test" {
  approvals     = 2
  forge_reviews = true
}`, s.site.Login(forgetest.Colleague), "@"+strings.ToUpper(s.site.Login(forgetest.Maintainer))))
		repo.Push()
		s.open()

		notAllowed := s.inReview(note, `{}`)
		own := s.await(s.submit(reviewer1, s.wish("create", "test/alpha/note/own", `{}`)), "in_review")
		s.awaitComment(notAllowed, "a review here does not count")
		s.awaitComment(own, "can approve here")
		s.site.Review(forgetest.Colleague, notAllowed.MergeRequest.Number, true)
		s.review(forgetest.Colleague, own)
		s.review(forgetest.Maintainer, own)
		s.awaitApprovers(own, reviewer2)
		s.site.Dismiss(forgetest.Maintainer, own.MergeRequest.Number)
		s.awaitApprovers(own)
		equal(t, "approvals where reviews do not count", s.get(notAllowed).ApprovedBy, []string{})

		s.hold("hold-plan")
		r := s.submit(alpha, s.wish("create", "test/alpha/note/two", `{"gpus": 2}`))
		eventually(t, "the merge request is open", func() bool { r = s.get(r); return r.MergeRequest != nil })
		s.review(forgetest.Colleague, r)
		s.release("hold-plan")
		s.awaitComment(r, "In review")
		s.review(forgetest.Maintainer, r)
		s.awaitApprovers(r, reviewer2) // Without the one that came before the plan.

		s.amend(alpha, r, `{"gpus": 16}`).expect(200)
		r = s.await(r, "in_review")
		s.awaitComment(r, r.Seal[:4]+".")
		s.review(forgetest.Colleague, r)
		s.awaitApprovers(r, reviewer1) // Without the one for two GPUs.
		s.approve(reviewer1, r).expect(409, "needs another reviewer")
		equal(t, "effects", s.effects(), []string{})
		s.land(r, "done")
		contains(t, s.signIn(auditor).text("/audit"), "forge, as "+s.site.Login(forgetest.Colleague))
	})
}

func TestForgeThatRefusesAMergeIsQuotedAndKeepsNobodyWaiting(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		s.site.Protect(forgetest.Rules{Checks: []string{forge.ApprovalCheck, "lint"}, Reviews: 1, UpToDate: true})
		r := s.inReview(note, `{}`)
		s.site.SetCheck(s.mr(r).Head, "lint", forge.Pending)
		s.approve(reviewer2, r).expect(200)
		eventually(t, "the merge is put off", func() bool { return strings.Contains(s.get(r).WaitingFor, "will not merge yet") })
		s.site.SetCheck(s.mr(r).Head, "lint", forge.Passed)
		held := s.await(r, "held")
		contains(t, held.WaitingFor, "asks for an approving review on the forge too", "The approvals still hold")
		equal(t, "effects", s.effects(), []string{})

		s.site.Protect(forgetest.Rules{Checks: forgetest.Gated.Checks, UpToDate: true})
		s.land(s.inReview("dev/alpha/note/two", `{}`), "done")
		s.decide(alpha, "retry", r, nil).expect(200)
		equal(t, "approvals", s.await(r, "done").ApprovedBy, []string{reviewer2})
		equal(t, "effects", s.effects(), []string{"two", "one"})
	})
}

func TestARuleAgainstForcePushesHoldsARequestThatIsBehindUntilItIsUpdated(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitHub, nil).open()
	s.site.Protect(forgetest.Rules{Checks: forgetest.Gated.Checks, UpToDate: true})
	s.site.Hand.(*forgetest.FakeGitHub).ForbidForcePushes()
	r, repo := s.inReview(note, `{}`), s.site.Clone(t)
	repo.Write("README.md", "Meanwhile\n")
	repo.Push()
	contains(t, s.land(r, "held").WaitingFor, "may not force-push")

	branch := s.checkout(r)
	branch.Git("merge", "--no-edit", "main")
	branch.Git("push", "origin", "HEAD")
	s.decide(alpha, "retry", r, nil).expect(200)
	s.await(r, "done")
}
