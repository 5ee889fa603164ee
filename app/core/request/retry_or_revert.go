package request

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// CanRetry says why the request cannot be retried now, or nil.
func (r Rework) CanRetry() error {
	switch hold := r.Current.Hold; {
	case r.Closed != nil || !r.stopped() && !r.Review().AwaitsAcceptance():
		return fault.Conflict("There is nothing to retry. %s", r.Wording().WaitingFor())
	case hold != nil && hold.Cause == HoldForeignCommit && r.Move != nil:
		return fault.Conflict("Sutler can no longer use the %s, so a retry is not possible. Ask for the transfer again.", r.ForgeWord)
	case hold != nil && hold.Cause == HoldForeignCommit:
		return fault.Conflict("Sutler can no longer use the %s, so a retry is not possible. "+
			"Edit the request, and Sutler opens a new one.", r.ForgeWord)
	case hold != nil && hold.Cause == HoldLeaseEnded:
		return fault.Conflict("The end date has passed. Edit the request, and set a new end date or remove it.")
	}
	return nil
}

// Retry plans the same values again. After an apply it takes a new revision, with nothing to
// write, since the world is no longer what was approved.
func (r Rework) Retry(act Act, note string) error {
	if err := r.CanRetry(); err != nil {
		return err
	}
	rev := &r.Current
	join(&r.Thread.Retriers, act.By)
	if r.Proposal().clearRefusal() {
		r.handOver(act, EventRetried, "asked to try the merge again", note)
		return nil
	}
	if r.Proposal().clearRejection() {
		r.handOver(act, EventRetried, "asked to try the push again", note)
		return nil
	}
	if r.HeldFor(HoldNoCredentials) {
		r.retryWithCredentials(act, note)
		return nil
	}
	if r.RetryCreates() {
		r.createInstead(act, note)
		return nil
	}
	if rev.Apply == nil {
		text := "asked for a new plan"
		if r.HeldFor(HoldChangesRequested) {
			text = "sent it back to review without the changes"
		}
		rev.Hold, rev.Plan, rev.Outdated, rev.FalseStarts = nil, nil, nil, 0
		r.handOver(act, EventRetried, text, note)
		return nil
	}
	r.revise(r.again(act))
	r.handOver(act, EventRetried, fmt.Sprintf("retried (revision %d)", r.Current.Number), note)
	return nil
}

// again is a revision that asks for what the current one does.
func (r Rework) again(act Act) Revision {
	rev := r.Current
	edit := Edit{Before: rev.Edit.After, After: rev.Edit.After}
	if b := r.Branch(); b != nil && b.Merge == nil { // An external applier may have applied it. The edit has yet to reach main.
		edit = rev.Edit
	}
	return Revision{
		Purpose: Retry, Made: act, Edit: edit,
		Names: rev.Names, Reverts: rev.Reverts, ForgetsInstead: rev.ForgetsInstead, Removed: rev.Removed, Lease: rev.Lease,
		Linking: rev.Linking, Shares: rev.Shares,
	}
}

// CanRevert says why the request cannot be reverted now, or nil.
func (r Rework) CanRevert() error {
	if err := r.canRecall(); err != nil {
		return err
	}
	switch {
	case !r.NeedsRepair():
		return fault.Conflict("Nothing has been merged or applied yet. Cancel the request instead.")
	case r.Current.Reverts && !r.stopped():
		return fault.Conflict("A revert is already under way.")
	}
	return nil
}

// Revert starts a revision that puts back what the slot held before the request. main is what
// it holds now.
func (r Rework) Revert(act Act, main Content, note string) error {
	if err := r.CanRevert(); err != nil {
		return err
	}
	rev := Revision{Purpose: Revert, Made: act, Reverts: true, Edit: Edit{Before: main, After: r.Original}}
	if rev.Destroys() {
		rev.Removed = r.lastValues(main)
	}
	r.Reimports = false
	r.revise(rev)
	r.handOver(act, EventReverting, fmt.Sprintf("asked for a revert (revision %d)", r.Current.Number), note)
	return nil
}

// lastValues are those to plan the end of the resource with. main is what its slot holds now.
func (r Rework) lastValues(main Content) Content {
	if main.Present {
		return main
	}
	return r.Current.Values()
}

func (r Rework) revise(next Revision) {
	next.Number, next.Demands = r.Current.Number+1, r.Current.Demands
	r.Past = append(r.Past, r.Current)
	r.Current, r.Lane, r.Backoff = next, false, nil
	r.Proposal().chooseBranch()
}
