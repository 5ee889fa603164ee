package stories

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// S4
func TestForgeGreenWithoutAnApplyIsNeverDone(t *testing.T) {
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewExternal(t, start, ByStatuses+`deadline = "2 seconds"`)
		r := s.Ask("one")
		older := s.MR(r).Head
		s.Amend(Alpha, r, `{"size": 2}`).Expect(200)
		Eventually(t, "the amendment is pushed", func() bool { return s.MR(r).Head != older })
		s.SetStatus(r, PlanStatus, forge.Passed)
		r = s.Until(r, "1 approval")
		Equal(t, "the plan is unread", r.PlanUnread, true)
		Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "Observed, not enforced", "has not seen this plan", "policies were not checked")
		s.Approve(Reviewer2, r).Expect(200)
		awaitApprovalCheck(s.OnForge, 1, forge.Passed)

		s.SetStatus(r, "atlantis/apply", forge.Passed)
		s.SetStatus(r, "atlantis/apply: other/default", forge.Passed)
		s.Site.SetCheckAs(forgetest.Colleague, older, ApplyStatus, forge.Passed)
		s.Site.SetCheckAs(forgetest.Maintainer, s.MR(r).Head, ApplyStatus, forge.Passed)
		s.Site.Comment(forgetest.Colleague, 1, "Apply complete! Resources: 1 added")
		code, out := s.Pipeline(BranchOf(r), "sutler report result applied --commit "+older)
		Equal(t, "a report on the older commit: "+out, code, 5)
		Contains(t, s.SignIn(Alpha).Text("/notifications"), "Wrong commit applied")
		code, out = s.Pipeline(BranchOf(r), `echo '{"planned_values": {}, "variables": {"other": {"value": {}}}}' | sutler gate -`)
		Equal(t, "the gate on another root's plan: "+out, code, 2)
		Equal(t, "merged by hand", s.Site.MergeMR(1), true)
		s.Until(r, "to apply the main branch")
		awaitLooks(s.OnForge)
		Equal(t, "the phase", s.Until(r, "longer than it should").Phase, "approved")
		Contains(t, s.SignIn(Alpha).Text("/notifications"), "Apply overdue")
		s.Call(Alpha, "GET", "/resources/dev/alpha/disk/one/outputs", nil).Expect(404)

		_, out = s.Pipeline("main", PlanScript+`"$E" apply plan; sutler report result success`)
		Equal(t, "how it was applied: "+out, s.Until(r, "ready to use").Applier, "observed")
		_, out = s.Pipeline("main", `"$E" init >/dev/null; "$E" show -json | sutler report outputs -`)
		Equal(t, "an output that came late: "+out, s.Output("dev/alpha/disk/one", "uri"), "disk://one")
	})
}

func TestForgeFollowsAnApplierByItsStatusesAlone(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewExternal(t, start, ByStatuses)
		one, two := s.Ask("one"), s.Ask("two")
		s.SetStatus(one, PlanStatus, forge.Passed)
		s.SetStatus(two, PlanStatus, forge.Failed)
		s.Until(two, "request #1 changes the same infrastructure. It probably holds the pipeline's lock")
		s.Approve(Reviewer2, s.Until(one, "1 approval")).Expect(200)
		s.Until(one, "pipeline to apply")
		s.SetStatus(one, ApplyStatus, forge.Pending)
		s.Until(one, "is applying the change")
		s.SetStatus(one, ApplyStatus, forge.Failed)
		Equal(t, "the phase", s.Until(one, "The apply failed").Phase, "failed")
		s.SetStatus(one, ApplyStatus, forge.Passed)
		s.Until(one, "ready to use")
		Equal(t, "the merge request", s.MR(one).State, forge.Merged)

		// An apply that nobody has approved begins, and an amendment must not be pushed under it.
		s.SetStatus(two, PlanStatus, forge.Passed)
		two = s.Until(two, "1 approval")
		head := s.MR(two).Head
		s.SetStatus(two, ApplyStatus, forge.Pending)
		s.Amend(Alpha, two, `{"size": 2}`).Expect(200)
		s.Until(two, "does not update that")
		Equal(t, "the head", s.MR(two).Head, head)
		s.Decide(Alpha, "cancel", two, nil).Expect(409)
		s.Amend(Alpha, two, `{"size": 3}`).Expect(200)
		two = s.Until(two, " request #3")
		s.SetStatus(two, ApplyStatus, forge.Passed)
		Equal(t, "the phase", s.Until(two, "before it had every approval").Phase, "held")
		s.Decide(Alpha, "retry", two, nil).Expect(200)
		s.Until(two, " request #4")
		s.SetStatus(s.Get(two), ApplyStatus, forge.Passed)
		s.Until(two, "before it had every approval")

		// Its revert has nothing to write, so any merge request that leaves the root alone carries it.
		s.Decide(Alpha, "revert", two, nil).Expect(200)
		s.Until(two, "from any branch that has the same code")
		clone := s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "carrier")
		clone.Write("README.md", "Nothing\n")
		clone.Push()
		s.Site.OpenMR(forgetest.Maintainer, "carrier")
		ScriptedApplier{External: s}.PlanAt("carrier")
		two = s.Until(two, "to accept those changes") // Statuses have made nothing, so the plan makes the first disk.
		s.Decide(Reviewer2, "accept", two, api.Consent{Seal: two.Seal}).Expect(200)
		s.Decide(Reviewer2, "approve", two, api.Consent{Seal: two.Seal}).Expect(200)
		_, out := s.Pipeline("carrier", ApplyScript)
		Contains(t, out, "Apply complete")
		// The end of one apply was never seen, and the revert found nothing to destroy.
		Contains(t, s.Until(two, "back as it was").WaitingFor, "may remain")
		Equal(t, "whether main has it", strings.Contains(s.Site.Clone(t).Git("show", "main:disks/terraform.tfvars"), "two"), false)
	})
}

func TestARequestThatWasAppliedWhileItWaitedIsNotPushedToAndGivesUpItsLane(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewExternal(t, forgetest.StartGitHub, ByStatuses)
	one, two := s.Ask("one"), s.Ask("two")
	for _, r := range []api.Request{one, two} {
		s.SetStatus(r, PlanStatus, forge.Passed)
		s.Approve(Reviewer2, s.Until(r, "1 approval")).Expect(200)
	}
	s.Until(one, "pipeline to apply")
	head := s.MR(two).Head
	s.SetStatus(two, ApplyStatus, forge.Pending)
	s.SetStatus(one, ApplyStatus, forge.Passed)
	s.Until(two, "will try again")
	s.SetStatus(two, ApplyStatus, forge.Passed)
	s.Until(two, "before its turn")
	Equal(t, "the head", s.MR(two).Head, head)
}
