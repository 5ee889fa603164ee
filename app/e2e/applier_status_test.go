package e2e

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
)

const (
	planStatus  = "atlantis/plan: disks/default"
	applyStatus = "atlantis/apply: disks/default"
	byStatuses  = "plan_status = \"" + planStatus + "\"\napply_status = \"" + applyStatus + "\"\n"
)

func (s outside) set(r api.Request, name string, state forge.CheckState) {
	s.site.SetCheckAs(forgetest.Colleague, s.mr(r).Head, name, state)
}

// S4
func TestForgeGreenWithoutAnApplyIsNeverDone(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newOutside(t, start, byStatuses+`deadline = "2 seconds"`)
		r := s.ask("one")
		older := s.mr(r).Head
		s.amend(alpha, r, `{"size": 2}`).expect(200)
		eventually(t, "the amendment is pushed", func() bool { return s.mr(r).Head != older })
		s.set(r, planStatus, forge.Passed)
		r = s.until(r, "1 approval")
		equal(t, "the plan is unread", r.PlanUnread, true)
		contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "Observed, not enforced", "has not seen this plan", "policies were not checked")
		s.approve(reviewer2, r).expect(200)
		s.awaitApprovalCheck(1, forge.Passed)

		s.set(r, "atlantis/apply", forge.Passed)
		s.set(r, "atlantis/apply: other/default", forge.Passed)
		s.site.SetCheckAs(forgetest.Colleague, older, applyStatus, forge.Passed)
		s.site.SetCheckAs(forgetest.Maintainer, s.mr(r).Head, applyStatus, forge.Passed)
		s.site.Comment(forgetest.Colleague, 1, "Apply complete! Resources: 1 added")
		code, out := s.pipeline(branchOf(r), "sutler report result applied --commit "+older)
		equal(t, "a report on the older commit: "+out, code, 5)
		contains(t, s.signIn(alpha).text("/notifications"), "Applied out of turn")
		code, out = s.pipeline(branchOf(r), `echo '{"planned_values": {}, "variables": {"other": {"value": {}}}}' | sutler gate -`)
		equal(t, "the gate on another root's plan: "+out, code, 2)
		equal(t, "merged by hand", s.site.MergeMR(1), true)
		s.until(r, "to apply main")
		s.awaitLooks()
		equal(t, "the phase", s.until(r, "overdue").Phase, "approved")
		contains(t, s.signIn(alpha).text("/notifications"), "Apply overdue")
		s.call(alpha, "GET", "/resources/dev/alpha/disk/one/outputs", nil).expect(404)

		_, out = s.pipeline("main", planning+`"$E" apply plan; sutler report result success`)
		equal(t, "how it was applied: "+out, s.until(r, "ready to use").Applier, "observed")
		_, out = s.pipeline("main", `"$E" init >/dev/null; "$E" show -json | sutler report outputs -`)
		equal(t, "an output that came late: "+out, s.output("dev/alpha/disk/one", "uri"), "disk://one")
	})
}

func TestForgeFollowsAnApplierByItsStatusesAlone(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newOutside(t, start, byStatuses)
		one, two := s.ask("one"), s.ask("two")
		s.set(one, planStatus, forge.Passed)
		s.set(two, planStatus, forge.Failed)
		s.until(two, "Merge request #1 is open on the same root, and probably holds the applier's lock")
		s.approve(reviewer2, s.until(one, "1 approval")).expect(200)
		s.until(one, "Waiting for the applier to apply")
		s.set(one, applyStatus, forge.Pending)
		s.until(one, "is applying it")
		s.set(one, applyStatus, forge.Failed)
		equal(t, "the phase", s.until(one, "The apply failed").Phase, "failed")
		s.set(one, applyStatus, forge.Passed)
		s.until(one, "ready to use")
		equal(t, "the merge request", s.mr(one).State, forge.Merged)

		// An apply that nobody has approved begins, and an amendment must not be pushed under it.
		s.set(two, planStatus, forge.Passed)
		two = s.until(two, "1 approval")
		head := s.mr(two).Head
		s.set(two, applyStatus, forge.Pending)
		s.amend(alpha, two, `{"size": 2}`).expect(200)
		s.until(two, "does not push to that merge request")
		equal(t, "the head", s.mr(two).Head, head)
		s.decide(alpha, "cancel", two, nil).expect(409)
		s.amend(alpha, two, `{"size": 3}`).expect(200)
		two = s.until(two, "merge request #3")
		s.set(two, applyStatus, forge.Passed)
		equal(t, "the phase", s.until(two, "without every approval").Phase, "held")
		s.decide(alpha, "retry", two, nil).expect(200)
		s.until(two, "merge request #4")
		s.set(s.get(two), applyStatus, forge.Passed)
		s.until(two, "without every approval")

		// Its revert has nothing to write, so any merge request that leaves the root alone carries it.
		s.decide(alpha, "revert", two, nil).expect(200)
		s.until(two, "Any merge request that leaves this root")
		clone := s.site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "carrier")
		clone.Write("README.md", "Nothing\n")
		clone.Push()
		s.site.OpenMR(forgetest.Maintainer, "carrier")
		scripted{outside: s}.planAt("carrier")
		two = s.until(two, "to accept that") // Statuses have made nothing, so the plan makes the first disk.
		s.decide(reviewer2, "accept", two, api.Consent{Seal: two.Seal}).expect(200)
		s.decide(reviewer2, "approve", two, api.Consent{Seal: two.Seal}).expect(200)
		_, out := s.pipeline("carrier", applying)
		contains(t, out, "Apply complete")
		// The end of one apply was never seen, and the revert found nothing to destroy.
		contains(t, s.until(two, "back as it was").WaitingFor, "may remain")
		equal(t, "whether main has it", strings.Contains(s.site.Clone(t).Git("show", "main:disks/terraform.tfvars"), "two"), false)
	})
}

func TestARequestThatWasAppliedWhileItWaitedIsNotPushedToAndGivesUpItsLane(t *testing.T) {
	t.Parallel()
	s := newOutside(t, forgetest.StartGitHub, byStatuses)
	one, two := s.ask("one"), s.ask("two")
	for _, r := range []api.Request{one, two} {
		s.set(r, planStatus, forge.Passed)
		s.approve(reviewer2, s.until(r, "1 approval")).expect(200)
	}
	s.until(one, "Waiting for the applier to apply")
	head := s.mr(two).Head
	s.set(two, applyStatus, forge.Pending)
	s.set(one, applyStatus, forge.Passed)
	s.until(two, "will try again")
	s.set(two, applyStatus, forge.Passed)
	s.until(two, "out of its turn")
	equal(t, "the head", s.mr(two).Head, head)
}
