package request

import (
	"cmp"
	"fmt"

	"github.com/sutler-portal/sutler/app/fault"
)

// CanAmend says why the values cannot be changed now, or nil.
func (r *Request) CanAmend() error {
	if r.Action.Ends() && r.Closed == nil {
		return fault.Conflict("A request to end a resource has no values to amend.")
	}
	if r.aboutLease() && r.Closed == nil {
		return fault.Conflict("This request is about a lease, and has no values to amend.")
	}
	return r.canRecall()
}

// Amend starts a revision with the draft's edit, names, ticket and lease. Its Edit.Before is what the slot holds on main now.
func (r *Request) Amend(act Act, d Draft) error {
	if err := r.CanAmend(); err != nil {
		return err
	}
	edit, until := d.Edit, func(l *Lease) int64 { return cmp.Or(l, &Lease{}).Until.Unix() }
	if edit == r.Current.Edit && d.Ticket == r.Ticket && until(d.Lease) == until(r.Current.Lease) && !r.stopped() {
		return fault.InvalidField("", "These are the values that the request already has. Change one, or go back.")
	}
	if !r.NeedsRepair() {
		if r.Action.Begins() && edit.Before.Present && !r.Current.Edit.Before.Present {
			return fault.Conflict("%s has been added to the platform repo by hand meanwhile. Cancel this request and choose another name.", r.Slot)
		}
		if !r.Action.Begins() && !edit.Before.Present && r.Current.Edit.Before.Present {
			return fault.Conflict("%s has been removed from the platform repo meanwhile. Ask the platform team to restore it.", r.Slot)
		}
		r.startFrom(edit.Before)
	}
	r.Ticket = d.Ticket
	r.revise(Revision{Purpose: Amendment, Made: act, Edit: edit, Names: d.Names, Lease: r.own(d.Lease)})
	r.handOver(act, EventAmended, fmt.Sprintf("amended the values (revision %d)", r.Current.Number), d.Reason)
	return nil
}
