package request

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// CanImportInstead says why the request cannot be turned into an import, or nil.
func (r Rework) CanImportInstead() error {
	inTheWay := r.FailureCause() == Exists
	createStopped := r.Action == Create && (inTheWay || r.Phase() == Interrupted)
	applyRanIntoIt := inTheWay && r.Phase() == Failed
	if !r.Current.Destroys() && !r.Imports() && (createStopped || applyRanIntoIt) {
		return nil
	}
	return fault.Conflict("This request cannot become an import. That is only possible when something with its name exists already, " +
		"or when it was interrupted while it created the resource.")
}

// ImportInstead starts a revision that takes over what is in the way, with the same values.
func (r Rework) ImportInstead(act Act, note string) error {
	if err := r.CanImportInstead(); err != nil {
		return err
	}
	rev := r.Current
	edit := rev.Edit
	if b := r.Branch(); b != nil && b.Merge != nil {
		edit.Before = edit.After
	}
	if r.Action == Create {
		r.Action = Import
	} else {
		r.Reimports = true
	}
	r.revise(Revision{
		Purpose: Amendment, Made: act, Edit: edit, Names: rev.Names, Reverts: rev.Reverts, Lease: rev.Lease,
		Linking: rev.Linking, Shares: rev.Shares,
	})
	r.handOver(act, EventAmended, fmt.Sprintf("asked to import the existing resource instead (revision %d)", r.Current.Number), note)
	return nil
}

// RetryCreates reports that the request was turned into an import which found nothing, so that a retry goes back to creating.
func (r Rework) RetryCreates() bool {
	triedToCreate := slices.ContainsFunc(r.Past, func(rev Revision) bool { return rev.Plan != nil && rev.Plan.Summary.Add > 0 })
	return r.Imports() && r.FailureCause() == Missing && (r.Reimports || triedToCreate)
}

// createInstead takes back ImportInstead.
func (r Rework) createInstead(act Act, note string) {
	if r.Action == Import {
		r.Action = Create
	}
	r.Reimports = false
	r.revise(r.again(act))
	r.handOver(act, EventRetried, fmt.Sprintf("went back to creating it (revision %d)", r.Current.Number), note)
}

// CanForgetInstead says why the team cannot give up on the repair now, or nil. It is the last way out, for where a revert is none.
func (r Rework) CanForgetInstead() error {
	rev := r.Current
	// The revert of a change would run into the same object.
	revertIsNoUse := rev.Reverts || rev.ForgetsInstead || r.Reimports || r.FailureCause() == Exists && !r.Action.Begins()
	switch {
	case !r.NeedsRepair() || !r.stopped() || !revertIsNoUse:
		return fault.Conflict("You cannot stop managing the resource from this request. That is only possible when a revert " +
			"has stopped, or when the request has found an existing resource that Sutler has no record of.")
	case rev.External != nil:
		return fault.Conflict("The platform team's pipeline applies this resource, so Sutler cannot stop managing it by itself. " +
			"Ask the platform team to do that.")
	}
	return nil
}

// ForgetInstead starts a revision that takes the resource out of git and of the state, and touches nothing real.
// main is what the slot holds now.
func (r Rework) ForgetInstead(act Act, main Content, note string) error {
	if err := r.CanForgetInstead(); err != nil {
		return err
	}
	rev := Revision{Purpose: Amendment, Made: act, ForgetsInstead: true, Edit: Edit{Before: main}, Removed: r.lastValues(main)}
	if r.Action.Begins() {
		rev.Reverts = true // There was no resource before the request either.
	} else {
		r.Action, r.Source = Forget, Source{}
	}
	r.Reimports = false
	r.revise(rev)
	r.handOver(act, EventAmended, fmt.Sprintf("asked to stop managing it instead (revision %d)", r.Current.Number), note)
	return nil
}
