package request

import (
	"slices"
	"time"
)

// HoldCause says why a request needs a person.
type HoldCause string

// The causes of a hold.
const (
	HoldPlanFailed HoldCause = "plan_failed"
	HoldEmptyPlan  HoldCause = "empty_plan"
	// HoldExists is a new resource whose name is in use outside Sutler.
	HoldExists HoldCause = "exists"
	// HoldNoImport is an import that would create or replace something.
	HoldNoImport HoldCause = "no_import"
	// HoldPolicy is a denial, or policies that gave no verdict. The revision has its plan.
	HoldPolicy        HoldCause = "policy"
	HoldConflict      HoldCause = "conflict"
	HoldForeignCommit HoldCause = "foreign_commit"
	HoldSetup         HoldCause = "setup"
	HoldRejected      HoldCause = "rejected"
	// HoldRestored is a request that was under way when a backup was made, which has been restored.
	HoldRestored HoldCause = "restored"
	// HoldApplier is a plan that an external applier has failed to make. Its next one ends the hold.
	HoldApplier HoldCause = "applier"
	// HoldUnauthorizedApply is an apply that an external applier has made without being authorized to.
	HoldUnauthorizedApply HoldCause = "uninvited"
	// HoldLeaseEnded is a lease whose end came before its apply. Only an amendment gives it a new one.
	HoldLeaseEnded HoldCause = "lease_ended"
	// HoldChangesRequested is no fault: a reviewer has handed the request back.
	HoldChangesRequested HoldCause = "changes_requested"
	// HoldMergeRefused keeps the approvals: nothing is wrong with the plan.
	HoldMergeRefused HoldCause = "merge_refused"
	// HoldPushRejected is a commit that the forge's rules reject, or that cannot be signed. It keeps the plan and the approvals too.
	HoldPushRejected HoldCause = "push_rejected"
	// HoldTeamGone is a request whose team has been removed from sutler.hcl.
	HoldTeamGone HoldCause = "team_gone"
	// HoldLink is an output that cannot be had or does not fit, or a resource that is to go and is still in use.
	HoldLink HoldCause = "link"
)

// Hold stops a revision until a person acts.
type Hold struct {
	Cause   HoldCause    `json:"cause"`
	Message string       `json:"message"`
	Failure FailureCause `json:"snag,omitempty"`
	// Run is the run whose diagnostics explain it, if any.
	Run RunID     `json:"run,omitempty"`
	At  time.Time `json:"at"`
}

// HoldFor stops the request and frees its lane. Unless a push was rejected, it also voids the approvals.
func (r *Request) HoldFor(h Hold) {
	r.setHold(h)
	r.note(Act{At: h.At}, EventHeld, "put the request on hold", h.Message)
}

// Restored holds a request that could reach an apply with nobody looking, since that apply may have happened after the backup.
// It reports whether it did.
func (r Work) Restored(backedUp, now time.Time) bool {
	underWay := slices.Contains([]Step{Resolve, Propose, MakePlan, TakeLane, Land}, r.Next())
	waitsForBatch := r.Delay().Cause == ForBatch
	if !underWay && !waitsForBatch && !r.Delegation().ApplyAuthorized() && !r.Proposal().WaitsOnForge() {
		return false
	}
	r.Current.MayHaveRun = true
	message := "Sutler was restored from a backup of " + Moment(backedUp) + ". " +
		"The platform team has to check whether this request was applied after that time."
	r.HoldFor(Hold{Cause: HoldRestored, At: now, Message: message})
	return true
}

func (r *Request) setHold(h Hold) {
	r.Current.Hold, r.Backoff = &h, nil
	if h.Cause == HoldPushRejected {
		r.Current.MergeBackoff = nil
		r.leaveLane()
		return
	}
	r.voidApprovals()
}

// clearRejection ends a hold for a rejected push, and reports whether there was one.
func (r Proposal) clearRejection() bool {
	if !r.HeldFor(HoldPushRejected) {
		return false
	}
	r.Current.Hold = nil
	return true
}

// stopped reports that the current revision goes no further without a person.
func (r *Request) stopped() bool {
	phase := r.Phase()
	return phase == Held && !r.Review().AwaitsAcceptance() || phase == Failed || phase == Interrupted
}
