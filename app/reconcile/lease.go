package reconcile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

const (
	// expiryPause is how long Sutler waits before it asks again for an end that someone has cancelled or reverted.
	expiryPause = time.Hour
	// expiryPatience is how long a request that waits for its own team may keep a lease from ending.
	expiryPatience = 24 * time.Hour
)

// leases are the resource's once the revision is applied.
func (j *job) leases(ctx context.Context, form *catalog.Form) ([]request.Lease, error) {
	leases, err := j.Store.Leases(ctx, j.r.Resource)
	if err != nil {
		return nil, err
	}
	return platform.LeasesAfter(form, leases, &j.r), nil
}

// CheckLeases warns of the lease that is due next, or asks for its end. It reports whether there was one.
func (w *Worker) CheckLeases(ctx context.Context) (bool, error) {
	now := w.Now()
	l, err := w.Store.TakeLease(ctx, now.Add(time.Minute))
	switch {
	case err != nil:
	case now.Before(l.Until):
		return true, w.Store.WarnOfLease(ctx, l.Lease, l.Warning(l.Resource, now))
	default:
		if err = w.expire(ctx, l, now); errors.Is(err, store.ErrDuplicate) || errors.Is(err, store.ErrNotFound) {
			err = nil // A request has got in first.
		}
		return true, err
	}
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return false, err
}

func (w *Worker) expire(ctx context.Context, l store.Leased, now time.Time) error {
	if free, err := w.makeWay(ctx, l, now); err != nil || !free {
		return err
	}
	if err := w.Forge.Fetch(ctx); err != nil {
		return err
	}
	draft, err := w.draftExpiry(ctx, l)
	if err != nil {
		return fmt.Errorf("end the lease of %s: %w", l.Resource, err)
	}
	if draft == nil {
		return w.Store.DropLease(ctx, l.ID)
	}
	id := request.ID("req-" + strings.ToLower(rand.Text()[:10]))
	return w.Store.Create(ctx, request.New(id, *draft, request.Act{By: request.Sutler, At: now}), store.Idempotency{})
}

// makeWay reports whether the end can be asked for now. A resource has one open request, so a team could otherwise keep what it
// has leased by leaving one on hold.
func (w *Worker) makeWay(ctx context.Context, l store.Leased, now time.Time) (bool, error) {
	list, err := w.Store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Resource: l.Resource, Limit: 1})
	if err != nil || len(list) == 0 {
		return true, err
	}
	last := list[0]
	if last.Closed != nil {
		return last.Source.Expiry != l.ID || now.Sub(last.Closed.At) >= expiryPause, nil
	}
	idle := func(r *request.Request) bool {
		due := l.Until.Add(expiryPatience)
		if r.Source.Expiry != "" { // It cannot be amended, so only a new one gets past a conflict.
			due = r.WaitingSince().Add(map[bool]time.Duration{true: expiryPause, false: expiryPatience}[r.HeldFor(request.HoldConflict)])
		}
		return r.Turn() == request.TeamsTurn && r.CanCancel() == nil && !now.Before(due)
	}
	if !idle(&last) {
		return false, nil
	}
	last, err = w.Store.Update(ctx, last.ID, func(r *request.Request) error {
		if !idle(r) {
			return nil
		}
		return r.Cancel(request.Act{At: now}, "It was cancelled to make way for the end of a lease, which is overdue.")
	})
	return last.Closed != nil, err
}

// draftExpiry starts from what git holds now, so that whatever was granted meanwhile stays. It is nil if all has been given back.
func (w *Worker) draftExpiry(ctx context.Context, l store.Leased) (*request.Draft, error) {
	resource, err := w.Store.Resource(ctx, l.Resource)
	leases, leasesErr := w.Store.Leases(ctx, l.Resource)
	main, mainErr := w.Source.Main()
	if err := cmp.Or(err, leasesErr, mainErr); err != nil {
		return nil, err
	}
	resource = main.Placed(resource)
	d := request.Draft{
		Action: request.Update, Resource: resource.ID, Slot: resource.Slot, Root: resource.Root, Ticket: l.Ticket,
		Applied: request.Holding(resource.Applied), Source: request.Source{Expiry: l.ID},
	}
	form, formErr := main.Form(resource.ID, resource.Slot)
	if d.Edit.Before, err = main.Slot(resource.Slot); err != nil || formErr != nil {
		return nil, cmp.Or(err, formErr)
	}
	base := cmp.Or(d.Edit.Before, d.Applied)
	values, err := tfvars.Parse(resource.Slot.File, []byte(base.Text))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(values)), form.IsSecret) {
		return nil, fmt.Errorf("%s holds a secret, which a request would show", resource.Slot.File)
	}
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
	form.Existing, d.Reason = true, "The lease of "+applied.What()+" ended on "+request.Moment(l.Until)+"."
	if l.Whole() {
		d.Action, d.Removed = request.Delete, base
	} else {
		values = form.TakeBack(left(d.Applied, base), values) // If git has given it all back already, that only has to be applied.
		d.Edit.After, err = form.Render(base, values)
	}
	d.Names = form.Check(values, catalog.JSON{}).Names
	return &d, err
}
