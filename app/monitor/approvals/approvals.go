// Package approvals looks after the requests that wait for people. It keeps their requirements and approvals true to sutler.hcl
// and to people's roles, and it reminds those whose turn it is.
//
// The way to an apply makes the same check itself. Only a merge queue, or an external applier without the gate, can act on an
// approval that this package has yet to find void.
package approvals

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// pageSize is how many requests are read at a time.
const pageSize = 200

// Keeper goes through the open requests.
type Keeper struct {
	*step.Env
}

// CheckAll looks once at each request that is in review, or approved and waiting. It never has more to do at once.
func (k Keeper) CheckAll(ctx context.Context) (bool, error) {
	if behind, err := replica.IsBehind(ctx, k.Env); behind || err != nil {
		return false, err // By an older sutler.hcl, it would undo what the other nodes have found.
	}
	main, err := k.Source.Main()
	if err != nil {
		return false, err
	}
	filter := store.RequestFilter{
		Scope: store.Scope{All: true}, Phases: []request.Phase{request.InReview, request.Approved, request.Applying, request.Held},
		OnlyOpen: true, OldestFirst: true, Limit: pageSize,
	}
	var errs []error
	for {
		page, err := k.Store.Requests(ctx, filter)
		if err != nil {
			return false, fmt.Errorf("list the requests that wait for approvals: %w", err)
		}
		for _, r := range page {
			if err := k.check(ctx, main, r); err != nil && !errors.Is(err, step.ErrStale) {
				errs = append(errs, fmt.Errorf("request %s: %w", r.ID, err))
			}
		}
		if len(page) < pageSize {
			return false, errors.Join(errs...)
		}
		filter.After = page[pageSize-1].ID
	}
}

func (k Keeper) check(ctx context.Context, main *platform.Snapshot, r request.Request) error {
	queued := r.Proposal().InMergeQueue()
	if r.Current.Hold != nil || r.Current.Cleared && !queued || r.Next() == request.Land {
		return nil // Nobody can approve it now, or a worker is checking it.
	}
	j := k.Unclaimed(r)
	if gone := j.TeamsHold(main); gone != nil && r.Review().TakesRecheck() {
		gone.At = k.Now()
		_, err := j.Save(ctx, step.Untouched, func(r *request.Request) { r.HoldFor(gone.Hold) })
		return err
	}
	freshness := assess.LastKnown
	if queued || r.Delegation().ApplyAuthorized() { // It can be merged or applied at any moment, with no further step of Sutler's.
		freshness = assess.Confirmed
	}
	if result, err := assess.RecheckConsent(ctx, j, freshness); result != step.Continue || err != nil {
		return err
	}
	if !r.Review().ReminderDue(k.Now()) {
		return nil
	}
	_, err := j.Save(ctx, step.Untouched, func(r *request.Request) { r.Review().Remind(k.Now()) })
	return err
}
