package request

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// CanAmend says why the values cannot be changed now, or nil.
func (r Rework) CanAmend() error {
	if r.Action.Ends() && r.Closed == nil {
		return fault.Conflict("This request removes the resource from Sutler, so it has no values to edit.")
	}
	if r.Move != nil && r.Closed == nil {
		return fault.Conflict("This request gives the resource to another team, so it has no values to edit.")
	}
	if r.aboutLease() && r.Closed == nil {
		return fault.Conflict("This request is only about an end date, so it has no values to edit.")
	}
	if r.EndsAccess() && r.Closed == nil {
		return fault.Conflict("Team %s made this request to end the use of its resource, so it cannot be edited.", r.Source.EndsAccess.Team)
	}
	return r.canRecall()
}

// Amend starts a revision with the draft's edit, names, ticket and lease. Its Edit.Before is what the slot holds on main now.
func (r Rework) Amend(act Act, d Draft) error {
	if err := r.CanAmend(); err != nil {
		return err
	}
	edit := d.Edit
	if edit == r.Current.Edit && r.Terms().Equal(Terms{Lease: d.Lease, Ticket: d.Ticket}) && !r.stopped() {
		return fault.InvalidField("", "These are the values that the request already has. Change one, or go back.")
	}
	if r.Action.Traits().AppliesGit && edit.Writes() { // Policies and requirements go by the action.
		r.Action = Update
	}
	if !r.NeedsRepair() {
		if r.Action.Begins() && edit.Before.Present && !r.Current.Edit.Before.Present {
			return fault.Conflict("Someone added %s to the repository by hand after this request was made. "+
				"Cancel this request and choose another name.", r.Slot)
		}
		if !r.Action.Begins() && !edit.Before.Present && r.Current.Edit.Before.Present {
			return fault.Conflict("Someone removed %s from the repository after this request was made. "+
				"Ask the platform team to restore it.", r.Slot)
		}
		r.startFrom(edit.Before)
	}
	what := r.amended(d)
	if err := r.retarget(d.Slot.Target); err != nil {
		return err
	}
	next := Revision{Purpose: Amendment, Made: act, Edit: edit, Names: d.Names, Submission: d.Submission, Linking: d.Linking}
	if d.Ticket != r.Ticket {
		next.FormerTicket = new(r.Ticket)
		r.Ticket = d.Ticket
	}
	next.Lease = r.ownLease(d.Lease)
	r.revise(next)
	r.demand(d.Demands)
	r.handOver(act, EventAmended, fmt.Sprintf("edited %s (revision %d)", what, r.Current.Number), d.Reason)
	return nil
}

// amended names what the draft changes of the current revision.
func (r Rework) amended(d Draft) string {
	var parts []string
	if d.Slot.Target != r.Slot.Target {
		parts = append(parts, "the target")
	}
	if r.changesValues(d) {
		parts = append(parts, "the values")
	}
	parts = append(parts, r.Terms().Differences(Terms{Lease: d.Lease, Ticket: d.Ticket})...)
	if len(parts) == 0 {
		return "the request"
	}
	return english.WordSeries(parts, "and")
}

// hasValues reports that the request is about values, which an amendment can change.
func (r Rework) hasValues() bool {
	return !r.Action.Ends() && !r.aboutLease() && r.Move == nil && !r.EndsAccess()
}
