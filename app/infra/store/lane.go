package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

var errLaneBusy = errors.New("the lane is busy")

// TakeLane makes the request the one that lands on its root. It reports false while another has
// the lane, was ready earlier, or has left the root in need of repair. A request that itself needs
// repair waits only for the lane.
func (s *Store) TakeLane(ctx context.Context, claim Claim) (bool, error) {
	_, err := s.update(ctx, claim, func(tx *sql.Tx, r *request.Request) error {
		if !r.Work().WantsLane() {
			return errLaneBusy
		}
		others, err := ahead(ctx, tx, r)
		if err != nil {
			return err
		}
		if len(others) > 0 {
			return errLaneBusy
		}
		r.Work().TookLane()
		return nil
	})
	if errors.Is(err, errLaneBusy) || isDuplicate(err) {
		return false, nil
	}
	return err == nil, err
}

// Ahead lists the first two of the requests that keep r from the lane of its root. The one that has the lane comes first.
func (s *Store) Ahead(ctx context.Context, r *request.Request) ([]request.Request, error) {
	list, err := ahead(ctx, s.read, r)
	return list, wrap(err, "list what is ahead of request %s", r.ID)
}

func ahead(ctx context.Context, q querier, r *request.Request) ([]request.Request, error) {
	return collect(ctx, q, scanRequest, `
		SELECT facts, version FROM requests
		WHERE root_id = $1 AND is_open = 1 AND id <> $2 AND (has_lane = 1 OR ($3 = 0 AND
			(needs_repair = 1 OR (next_step = $4 AND (ready_at < $5 OR (ready_at = $5 AND id < $2))))))
		ORDER BY has_lane DESC LIMIT 2`,
		r.Root, r.ID, flag(r.NeedsRepair()), request.TakeLane, r.Review().ReadySince().UnixMilli())
}

// Landing lists the other requests on r's root that are landing, or have stopped halfway, or were closed after a merge or an
// apply since that time.
func (s *Store) Landing(ctx context.Context, r *request.Request, since time.Time) ([]request.Request, error) {
	list, err := collect(ctx, s.read, scanRequest, `
		SELECT facts, version FROM requests WHERE root_id = $1 AND id <> $2 AND closed_at = 0 AND (has_lane = 1 OR needs_repair = 1)
		UNION ALL SELECT facts, version FROM requests WHERE root_id = $1 AND closed_at >= $3`, r.Root, r.ID, since.UnixMilli())
	closedUnapplied := func(other request.Request) bool { return other.Closed != nil && other.Current.Apply == nil }
	list = slices.DeleteFunc(list, closedUnapplied)
	return list, wrap(err, "list what is landing on %s", r.Root)
}

// OnRoot lists the open requests of a root, the one with its lane first, and then those that were closed since that time.
func (s *Store) OnRoot(ctx context.Context, root request.RootID, since time.Time) ([]request.Request, error) {
	list, err := collect(ctx, s.read, scanRequest, `
		SELECT facts, version FROM requests WHERE root_id = $1 AND (closed_at = 0 OR closed_at >= $2)
		ORDER BY has_lane DESC, needs_repair DESC, is_open DESC, created_at`, root, since.UnixMilli())
	return list, wrap(err, "list the requests on %s", root)
}

// Queued lists the requests that hold a lane, wait for one, or keep others from it, in the order of their roots and turns.
func (s *Store) Queued(ctx context.Context, limit int) ([]request.Request, error) {
	// The condition is word for word that of a partial index, which would not be used otherwise.
	list, err := collect(ctx, s.read, scanRequest, `
		SELECT facts, version FROM requests WHERE is_open = 1 AND (has_lane = 1 OR needs_repair = 1 OR next_step = 'take_lane')
		ORDER BY root_id, has_lane DESC, needs_repair DESC, ready_at LIMIT CAST($1 AS BIGINT)`, limit)
	return list, wrap(err, "list the lanes")
}

// blocksRoot reports whether others on the root may be waiting for r.
func blocksRoot(r *request.Request) bool {
	return r.Lane || r.NeedsRepair() || r.Work().WantsLane()
}

// wakeLane wakes the requests that wait for a root's lane.
func (s *Store) wakeLane(ctx context.Context, tx *sql.Tx, root request.RootID) error {
	return s.wakeAll(ctx, tx, `SELECT facts, version FROM requests WHERE root_id = $1 AND is_open = 1 AND next_step = $2`,
		root, request.TakeLane)
}
