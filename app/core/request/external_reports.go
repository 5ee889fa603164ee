package request

import (
	"fmt"
	"time"
)

// The transitions in this file take what an external applier has reported, or what its commit statuses show.

// ApplierPlanned takes a plan that the applier has made. One that is no different from the last leaves the approvals standing.
func (r Delegation) ApplierPlanned(p Plan, inputs string) {
	rev := &r.Current
	rev.External.WaitNote = ""
	if !p.Unread {
		rev.External.Reports = true
	}
	if r.HeldFor(HoldApplier) || r.HeldFor(HoldEmptyPlan) || r.HeldFor(HoldPolicy) && rev.Plan.Seal != p.Seal {
		rev.Hold, rev.Plan = nil, nil
	}
	if rev.Hold != nil {
		return // The plan is dropped. Its inputs must go with it, or they would vouch for the approved plan on other code.
	}
	rev.External.Inputs = inputs
	if rev.Plan != nil && rev.Plan.Covers(p) {
		return
	}
	if len(rev.Approvals) > 0 {
		rev.Outdated = rev.Plan
		r.NewEvents = append(r.NewEvents, Event{Act: Act{At: p.At}, Kind: EventOutdated, Revision: rev.Number,
			Text: "found that the new plan from the platform team's pipeline is not the approved one",
			Note: "What differs: " + rev.Plan.Seal.Differences(p.Seal) + "."})
		r.PhaseEntry = PhaseEntry{} // The review starts again, also where it was still short of approvals.
	}
	r.voidApprovals()
	r.Work().Planned(p)
}

// ApplierPlanRefused holds the request over a reported plan that would not do what was asked. An earlier hold stays, unless it was
// only for the applier's failed plan.
func (r Delegation) ApplierPlanRefused(h Hold) {
	if r.Current.Hold != nil && !r.HeldFor(HoldApplier) {
		return
	}
	r.Current.External.Reports = true
	r.HoldFor(h)
}

// ApplierPlanFailed records a plan status that has failed. An earlier plan keeps its approvals, and the failure only explains the wait.
func (r Delegation) ApplierPlanFailed(message string, now time.Time) {
	if r.Current.Plan != nil {
		r.Current.External.WaitNote = message
		return
	}
	r.HoldFor(Hold{Cause: HoldApplier, Message: message, At: now})
}

// ApplierTurnedAway records an apply status that failed before the apply was authorized.
func (r Delegation) ApplierTurnedAway() { r.Current.External.FailedBeforeAuthorized = true }

// ApplierSentOutputs keeps outputs until the request is done.
func (r Delegation) ApplierSentOutputs(o Outputs) { r.Current.External.Outputs = &o }

// ApplierAtGate takes the plan that the applier is about to apply. If that is the approved one, it records that the apply has begun.
// replaced reports that it is another, which has gone to review in its place.
func (r Delegation) ApplierAtGate(p Plan, inputs string, a Apply, by Act) (replaced bool) {
	r.Current.External.Inputs, r.Current.External.Reports = inputs, true
	r.Work().FinalPlanned(p)
	if r.Current.Plan.Run == p.Run {
		return true
	}
	if r.Current.Cleared {
		r.ApplierBegan(a, true, by)
	}
	return false
}

// PlanOutdated drops a plan whose root has changed on main.
func (r Delegation) PlanOutdated(now time.Time) {
	r.Current.Outdated, r.Current.Plan = r.Current.Plan, nil
	r.voidApprovals()
	r.note(Act{At: now}, EventOutdated, "found that the code for this infrastructure has changed in the repository",
		"The platform team's pipeline has to make a new plan, and that plan has to be approved.")
}

// ApplierBegan records an apply of the authorized revision. gated says that the gate has let it through.
func (r Delegation) ApplierBegan(a Apply, gated bool, by Act) {
	x, text := r.Current.External, "started the apply without having Sutler check the plan first"
	x.Gated, x.WaitNote = gated, ""
	if gated {
		text = "started to apply plan " + r.Seal().Short() + ", after Sutler confirmed that it is the approved one"
	}
	a.Result, a.Started = Running, by.At
	r.Current.Apply, r.Current.Cleared = &a, true
	r.note(by, EventApplying, text, "")
}

// ApplierEnded records proof of how an apply of the revision ended. A success also ends an earlier failure, or a silence.
// A failure before the apply is known to have begun only explains the wait, where the applier may have been turned away.
func (r Delegation) ApplierEnded(a Apply, succeeded bool, detail string, by Act) {
	rev := &r.Current
	switch {
	case rev.Apply != nil && (rev.Apply.Result == Succeeded || rev.Apply.Result == Errored && !succeeded):
		return
	case rev.Apply == nil && !succeeded && (rev.External.Gate || !r.ApplyAuthorized()):
		rev.External.WaitNote = "Its last attempt failed. As far as Sutler knows, nothing was applied. " + detail
		return
	case rev.Apply == nil && !r.ApplyAuthorized():
		a.Result, a.Started = Succeeded, by.At
		rev.Apply = &a
		r.note(by, EventApplied, "applied the change before Sutler allowed it", "")
		r.HoldFor(Hold{Cause: HoldUnauthorizedApply, At: by.At,
			Message: "The platform team's pipeline applied this change before it had every approval, or before its turn. " +
				"The real resource may have changed. Its outputs are not published."})
		return
	case rev.Apply == nil:
		r.ApplierBegan(a, false, by)
	}
	if succeeded {
		rev.Apply.Result = Succeeded
		r.note(by, EventApplied, "applied the plan", "")
		return
	}
	rev.Apply.Result, r.Lane = Errored, false
	r.note(by, EventFailed, "could not finish the apply", detail)
}

// AppliedMeanwhile holds a revision whose merge request the applier had begun to apply, with earlier values.
func (r Delegation) AppliedMeanwhile(now time.Time) {
	branch := r.Branch()
	r.Past[branch.Revision-1].Apply = &Apply{Commit: branch.Head, Started: now, Result: Unseen}
	branch.Tainted = true
	r.HoldFor(Hold{Cause: HoldForeignCommit, At: now,
		Message: "The platform team's pipeline had already started to apply the earlier values, so Sutler does not update that " +
			r.ForgeWord.String() + "."})
}

// AppliedAstray tells people of a success on a commit that the request no longer waits for.
func (r Delegation) AppliedAstray(commit string, by Act) {
	if x := r.Current.External; x != nil && x.StrayCommit != commit {
		x.StrayCommit = commit
		r.NewEvents = append(r.NewEvents, Event{Act: by, Kind: EventAstray, Revision: r.Current.Number, Topic: TopicFailed,
			Text: fmt.Sprintf("reported an apply of commit %.8s, which is not the one that this request is waiting for", commit),
			Note: "The real resource may now differ from its configuration in the repository. The platform team should run a plan to check."})
	}
}
