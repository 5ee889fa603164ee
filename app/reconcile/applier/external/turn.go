package external

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// turnPatience is how long a pipeline's call waits for Sutler's own part. The CLI gives the whole call a minute.
const turnPatience = 45 * time.Second

// maxLooks bounds how often one call reads a merge request that keeps changing.
const maxLooks = 3

// caughtUp returns the request once Sutler has done its own part, and has seen what has happened on the forge. A pipeline may
// start the moment that Sutler pushes or merges, or that the last reviewer approves, here or there.
func (d *Reports) caughtUp(ctx context.Context, r request.Request) (request.Request, error) {
	deadline := time.Now().Add(turnPatience)
	for looks := 0; ; looks++ {
		now, err := d.awaitTurn(ctx, r.ID, deadline)
		if err != nil {
			return r, err
		}
		if now.OpenMR() == nil || now.Current.Apply != nil || looks == maxLooks {
			return now, nil
		}
		result, err := mergerequest.Observe(ctx, d.env.Unclaimed(now))
		if err != nil && !errors.Is(err, step.ErrStale) {
			return now, err
		}
		if result == step.Continue {
			return now, nil
		}
	}
}

// awaitTurn returns the request once no step of Sutler's is about to move it, or at the deadline.
func (d *Reports) awaitTurn(ctx context.Context, id request.ID, deadline time.Time) (request.Request, error) {
	for {
		r, err := d.env.Store.Request(ctx, id)
		if err != nil {
			return r, err
		}
		coming, err := d.aboutToMove(ctx, &r, time.Until(deadline))
		if err != nil || !coming {
			return r, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// aboutToMove reports whether the request can be expected to move within that time, with no act of a person or of the applier.
func (d *Reports) aboutToMove(ctx context.Context, r *request.Request, within time.Duration) (bool, error) {
	if within <= 0 || r.Work().BackingOff(d.env.Now().Add(within)) {
		return false, nil
	}
	switch r.Next() {
	case request.Propose:
		return true, nil
	case request.Land:
		return r.Current.External != nil, nil
	case request.TakeLane:
		return d.laneComing(ctx, r)
	default:
		return false, nil
	}
}

// laneComing reports that the lane is free for r, or is held by a request that has been applied and is only being finished.
func (d *Reports) laneComing(ctx context.Context, r *request.Request) (bool, error) {
	pause, err := d.env.Unclaimed(*r).Pause(ctx)
	if err != nil || pause != nil || r.Current.External == nil {
		return false, err
	}
	ahead, err := d.env.Store.Ahead(ctx, r)
	if err != nil {
		return false, err
	}
	lingers := func(other request.Request) bool {
		finishing := other.Next() == request.MergeApplied || other.Next() == request.Publish
		return !finishing || other.Backoff != nil
	}
	return !slices.ContainsFunc(ahead, lingers), nil
}
