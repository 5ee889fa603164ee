package portal

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// MaxLeaseDays is how far off a lease's end may be.
const MaxLeaseDays = 366

// addLease gives the draft the lease that the wish asks for, if any. from are the values that a raise is counted from.
func (p *Portal) addLease(w Wish, v *Preview, from, values tfvars.Values) {
	if strings.TrimSpace(w.Until) == "" {
		return
	}
	var problems []fault.Problem
	complain := func(field, message string) {
		problems = append(problems, fault.Problem{Field: field, Message: message})
	}
	d, now := &v.Draft, p.Now()
	lease := request.Lease{Until: leaseEnd.read(w.Until, now, &problems).Truncate(time.Second)}
	switch lease.Term = lease.Until.Sub(now.Truncate(time.Second)); {
	case d.Action == request.Update && len(v.Problems) == 0:
		var unfit []fault.Problem
		lease.Raises, unfit = v.Form.Raises(from, values)
		if problems = append(problems, unfit...); len(lease.Raises)+len(unfit) == 0 {
			complain(leaseEnd.field, "Raise an amount too: only what is added can have an end. A lease that it has is extended on its page.")
		}
	case d.Action == request.Update:
		return // The values have to be mended first.
	case !d.Action.Begins() || w.Action == request.Sync:
		complain(leaseEnd.field, "Only something new, or a higher amount, can have an end.")
	case v.Deletion.Forbidden:
		complain(leaseEnd.field, "The platform team allows no deletions in "+d.Resource.Environment+", so this could not end.")
	case v.Deletion.NeedsTicket && strings.TrimSpace(w.Ticket) == "":
		complain("ticket", "It is deleted at its end, and a deletion in "+d.Resource.Environment+" needs a ticket. Give its reference.")
	}
	if v.Problems = append(v.Problems, problems...); len(problems) == 0 {
		d.Lease = &lease
	}
}

// Extend asks for a later end of a lease, which is reviewed like any request. until is as typed, or "" for one more term. It
// withdraws Sutler's request to end that lease, if there is one.
func (p *Portal) Extend(ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string) (request.Request, error) {
	id = clean(id)
	r, err := p.extend(ctx, a, id, lease, until)
	if err != nil {
		return r, p.refused(ctx, a, audit.Submit, err, on(id))
	}
	return r, nil
}

func (p *Portal) extend(ctx context.Context, a access.Actor, id request.ResourceID, lease request.ID, until string) (r request.Request, err error) {
	if err := a.Check(access.Ask, id); err != nil {
		return r, err
	}
	leases, err := p.Store.Leases(ctx, id)
	i := slices.IndexFunc(leases, func(l request.Lease) bool { return l.ID == lease })
	if err != nil || i < 0 {
		return r, cmp.Or(err, fault.NotFound("There is no such lease. It may have ended."))
	}
	var problems []fault.Problem
	longer, now := leases[i], p.Now()
	if longer.Until = longer.Extended(now); strings.TrimSpace(until) != "" {
		longer.Until = leaseEnd.read(until, now, &problems).Truncate(time.Second)
	} else if limit := now.Add(MaxLeaseDays * day).Truncate(time.Minute); longer.Until.After(limit) {
		longer.Until = limit
	}
	if len(problems) == 0 && !longer.Until.After(leases[i].Until) {
		return r, fault.InvalidField(leaseEnd.field, "It lasts until %s already.", request.Moment(leases[i].Until))
	}
	v, err := p.Preview(ctx, a, Wish{Action: request.Sync, Resource: id, Answers: catalog.Typed{}})
	open, openErr := p.openRequest(ctx, id)
	if err == nil && !tfvars.Equal(platform.Values(v.Draft.Edit.Before), platform.Values(v.Draft.Applied)) {
		err = fault.Conflict("Its values in git are not the applied ones, and an extension changes no value. Have those applied or put back first.")
	}
	switch err = cmp.Or(fault.Invalid(problems...), err, openErr); {
	case err != nil || open == nil:
	case open.Source.Extension && !open.Current.Reverts && open.Current.Lease.ID == lease && until == "":
		return *open, nil // A double click.
	case open.Source.Expiry == lease:
		_, err = p.Cancel(ctx, a, open.ID, "The team has asked for an extension.")
	default:
		err = errBusy()
	}
	if err != nil {
		return r, err
	}
	d := v.Draft
	d.Action, d.Edit.After, d.Lease, d.Ticket, d.Source = request.Update, d.Edit.Before, &longer, longer.Ticket, request.Source{Extension: true}
	d.Reason = "Extend the lease of " + longer.What() + " from " + request.Moment(leases[i].Until) + " to " + request.Moment(longer.Until) + "."
	return p.open(ctx, a, d, store.Idempotency{})
}
