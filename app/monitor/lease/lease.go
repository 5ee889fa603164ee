// Package lease warns a team before one of its leases ends, and opens the request that takes it back.
package lease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

const (
	// expiryPause is how long Sutler waits before it asks again for an end that someone has cancelled or reverted.
	expiryPause = time.Hour
	// expiryPatience is how long a request that waits for its own team may keep a lease from ending.
	expiryPatience = 24 * time.Hour
)

// Keeper looks after the leases that are due.
type Keeper struct {
	*step.Env
}

// CheckNext warns of the lease that is due next, or asks for its end. It reports whether there was one.
func (k Keeper) CheckNext(ctx context.Context) (bool, error) {
	now := k.Now()
	l, err := k.Store.TakeLease(ctx, now.Add(time.Minute))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if now.Before(l.Until) {
		return true, k.Store.WarnOfLease(ctx, l.Lease, l.Warning(l.Resource, now))
	}
	err = k.expire(ctx, l, now)
	if errors.Is(err, store.ErrDuplicate) || errors.Is(err, store.ErrNotFound) || fault.Is(err, fault.KindConflict) {
		return true, nil // A request has got in first.
	}
	return true, err
}

func (k Keeper) expire(ctx context.Context, l store.Leased, now time.Time) error {
	made, err := k.Store.BundleThatMade(ctx, l.Resource)
	if err != nil {
		return err
	}
	if made != nil && l.Whole() {
		return k.expireBundle(ctx, made.Bundle, now)
	}
	if used, err := k.isUsed(ctx, l, now); err != nil || used {
		return err
	}
	if free, err := k.makeWay(ctx, l, now); err != nil || !free {
		return err
	}
	if err := k.Forge.Fetch(ctx); err != nil {
		return err
	}
	draft, err := k.draftExpiry(ctx, l)
	if err != nil {
		return fmt.Errorf("end the lease of %s: %w", l.Resource, err)
	}
	if draft == nil {
		return k.Store.DropLease(ctx, l.ID)
	}
	id := request.ID(newID("req"))
	return k.Store.Create(ctx, request.New(id, *draft, request.Act{By: request.Sutler, At: now}), store.Idempotency{})
}

// isUsed reports whether a temporary resource has to stay, because another uses it. Its team and the admins are then told, unless
// each of those users is about to end as well.
func (k Keeper) isUsed(ctx context.Context, l store.Leased, now time.Time) (bool, error) {
	if !l.Whole() {
		return false, nil
	}
	if err := k.cancelIdleUsers(ctx, l, now); err != nil {
		return true, err
	}
	usage, err := k.Store.Usage(ctx, l.Resource)
	if err != nil || len(usage.Staying) == 0 {
		return false, err
	}
	for _, user := range usage.Staying {
		leases, err := k.Store.Leases(ctx, user)
		if err != nil {
			return true, err
		}
		isOver := func(other request.Lease) bool { return other.Whole() && !now.Before(other.Until) }
		if !slices.ContainsFunc(leases, isOver) {
			return true, k.Store.WarnOfKeptLease(ctx, l.Lease, l.Resource.KeptLeaseNotice(usage.Staying, now))
		}
	}
	return true, nil
}

// cancelIdleUsers cancels the requests that only ask to use the resource, and that a team has left waiting. They would keep it for ever.
func (k Keeper) cancelIdleUsers(ctx context.Context, l store.Leased, now time.Time) error {
	users, err := k.Store.Users(ctx, l.Resource)
	if err != nil {
		return err
	}
	for _, user := range users {
		if user.Request == "" {
			continue
		}
		asking, err := k.Store.Request(ctx, user.Request)
		if err != nil {
			return err
		}
		if _, err := k.cancelIfIdle(ctx, asking, l, now); err != nil {
			return err
		}
	}
	return nil
}

// makeWay reports whether the end can be asked for now. A resource has one open request, so a team could otherwise keep what it
// has leased by leaving one on hold.
func (k Keeper) makeWay(ctx context.Context, l store.Leased, now time.Time) (bool, error) {
	list, err := k.Store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Resource: l.Resource, Limit: 1})
	if err != nil || len(list) == 0 {
		return true, err
	}
	last := list[0]
	if last.Closed != nil {
		return last.Source.Expiry != l.ID || now.Sub(last.Closed.At) >= expiryPause, nil
	}
	return k.cancelIfIdle(ctx, last, l, now)
}

// cancelIfIdle reports whether the request has been cancelled to make way for the lease's end.
func (k Keeper) cancelIfIdle(ctx context.Context, open request.Request, l store.Leased, now time.Time) (bool, error) {
	if !leftIdle(&open, l, now) {
		return false, nil
	}
	last, err := k.Unclaimed(open).Save(ctx, step.Always, func(r *request.Request) {
		if leftIdle(r, l, now) {
			// leftIdle has seen that it can be cancelled.
			_ = r.Rework().Cancel(request.Act{At: now}, "Sutler cancelled it to take back something temporary, whose end date has passed.")
		}
	})
	return last.Closed != nil, err
}

// leftIdle reports that an open request has waited for its own team for so long that it has to give way to the lease's end.
func leftIdle(r *request.Request, l store.Leased, now time.Time) bool {
	var due time.Time
	switch {
	case r.Review().WaitsForTeams() && r.Asked.At.After(l.Until): // Such as an extension, which a lead needs time to approve.
		due = r.Asked.At.Add(expiryPatience)
	case r.Source.Expiry == "":
		due = l.Until.Add(expiryPatience)
	case r.HeldFor(request.HoldConflict): // An end cannot be amended, so only a new one gets past a conflict.
		due = r.WaitingSince().Add(expiryPause)
	default:
		due = r.WaitingSince().Add(expiryPatience)
	}
	teamsTurn := r.Turn() == request.TeamsTurn || r.Review().WaitsForTeams()
	return teamsTurn && r.Rework().CanCancel() == nil && !now.Before(due)
}

// draftExpiry starts from what git holds now, so that whatever was granted meanwhile stays. It is nil if all has been given back.
func (k Keeper) draftExpiry(ctx context.Context, l store.Leased) (*request.Draft, error) {
	resource, err := k.Store.Resource(ctx, l.Resource)
	if err != nil {
		return nil, err
	}
	leases, err := k.Store.Leases(ctx, l.Resource)
	if err != nil {
		return nil, err
	}
	main, err := k.Source.Main()
	if err != nil {
		return nil, err
	}
	main = k.Source.WithFormerTeam(main, resource.ID.Team)
	resource = main.Locate(resource)
	d := request.Draft{
		Action: request.Update, Resource: resource.ID, Slot: resource.Slot, Root: resource.Root, Ticket: l.Ticket,
		Applied: request.Holding(resource.Applied), Source: request.Source{Expiry: l.ID},
	}
	d.Edit.Before, err = main.ReadSlot(resource.Slot)
	if err != nil {
		return nil, err
	}
	form, err := main.Form(resource.ID, resource.Slot)
	if err != nil {
		return nil, err
	}
	base := cmp.Or(d.Edit.Before, d.Applied)
	values, err := tfvars.Parse(resource.Slot.File, []byte(base.Text))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(values)), form.IsSecret) {
		return nil, fmt.Errorf("%s holds a secret, which a request would show", resource.Slot.File)
	}
	// left is what remains of the lease once the resource has had those values.
	left := func(versions ...request.Content) (lease request.Lease) {
		for _, other := range platform.SettleLeases(form, leases, versions...) {
			if other.ID == l.ID {
				lease = other
			}
		}
		return lease
	}
	applied := left(d.Applied)
	if applied.ID == "" {
		return nil, nil //nolint:nilnil // There is nothing to ask for.
	}
	form.Existing = true
	d.Reason = "This was temporary (" + applied.What() + "), and ended on " + request.EndDate(l.Until) + "."
	if l.Whole() {
		d.Action, d.Removed = request.Delete, base
	} else {
		values = form.WithoutLease(left(d.Applied, base), values) // If git has given it all back already, that only has to be applied.
		d.Edit.After, err = form.Render(base, values)
	}
	d.Names = form.Check(values, forms.JSON{}).Names
	return &d, err
}
