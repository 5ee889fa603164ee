package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// ClaimLife is how long a claim lasts without a heartbeat.
const ClaimLife = 20 * time.Second

// Errors of claims.
var (
	ErrClaimed   = errors.New("another worker has the request")
	ErrClaimLost = errors.New("the claim has passed to another worker")
)

// Claim is one worker's right to work on a request. Its writes check the epoch, so a worker that
// stalled and was replaced can change nothing.
type Claim struct {
	Request request.ID
	Epoch   int64
}

// Claim takes a request for a worker on node, or returns ErrClaimed. The request is then woken again at its release.
func (s *Store) Claim(ctx context.Context, id request.ID, node string) (Claim, error) {
	claim, now := Claim{Request: id}, s.now()
	err := s.transact(ctx, func(tx *sql.Tx) error {
		var team string
		var created int64
		var step request.Step
		err := tx.QueryRowContext(ctx, `
			UPDATE requests SET claim_node = $2, claim_epoch = claim_epoch + 1, claim_until = $3
			WHERE id = $1 AND claim_until < $4 RETURNING claim_epoch, team, created_at, next_step`,
			id, node, now.Add(ClaimLife).UnixMilli(), now.UnixMilli()).Scan(&claim.Epoch, &team, &created, &step)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrClaimed
		}
		if err != nil {
			return err
		}
		if step == request.Propose || step == request.MakePlan {
			if err := s.wakeTeamsNext(ctx, tx, team, created, id); err != nil {
				return err
			}
		}
		// Only an apply outlives its worker. Ending the other runs also ends their access to the state.
		_, err = tx.ExecContext(ctx, `
			UPDATE runs SET result = $2, ended_at = $3 WHERE request_id = $1 AND result = $4 AND purpose <> $5`,
			id, request.Unseen, now.UnixMilli(), request.Running, ApplyRun)
		return err
	})
	if errors.Is(err, ErrClaimed) {
		if err := s.WakeAgain(ctx, id); err != nil {
			return claim, wrap(err, "claim request %s", id)
		}
	}
	return claim, wrap(err, "claim request %s", id)
}

// WakeAgain records that a wake-up found the request in use, so that it is not lost. Its cause may be outside the request, such as a
// lane that has become free. The release of the claim repeats it, or the next sweep if that release has just happened.
func (s *Store) WakeAgain(ctx context.Context, id request.ID) error {
	_, err := s.write.ExecContext(ctx, `UPDATE requests SET due_at = 0 WHERE id = $1 AND due_at IS NOT NULL`, id)
	return wrap(err, "keep the wake-up of request %s", id)
}

// Heartbeat extends a claim.
func (s *Store) Heartbeat(ctx context.Context, claim Claim) error {
	_, err := scanOne[int](s.write.QueryRowContext(ctx,
		`UPDATE requests SET claim_until = $3 WHERE id = $1 AND claim_epoch = $2 AND claim_until > 0 RETURNING 1`,
		claim.Request, claim.Epoch, s.now().Add(ClaimLife).UnixMilli()))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrClaimLost
	}
	return wrap(err, "extend the claim on %s", claim.Request)
}

// Release gives a claim up. settled is the version at which the worker found nothing more to do, or 0.
// The request is woken again at any other version, and if a wake-up has found it claimed.
func (s *Store) Release(ctx context.Context, claim Claim, settled int64) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		r, err := scanRequest(tx.QueryRowContext(ctx, `
			UPDATE requests SET claim_until = 0 WHERE id = $1 AND claim_epoch = $2 RETURNING facts, version`, claim.Request, claim.Epoch))
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		missedWakeUp, err := exists(ctx, tx, `SELECT 1 FROM requests WHERE id = $1 AND due_at = 0`, r.ID)
		if err != nil {
			return err
		}
		if r.Version == settled || missedWakeUp {
			// A wake-up that came too early for a retry must not put that retry off.
			if _, err := tx.ExecContext(ctx, `UPDATE requests SET due_at = $2 WHERE id = $1`, r.ID, s.dueAt(&r)); err != nil {
				return err
			}
		}
		if r.Version != settled || missedWakeUp {
			return s.wake(ctx, tx, &r)
		}
		return nil
	}), "release request %s", claim.Request)
}

// Recover frees what an earlier process on node had claimed, and makes all unfinished work due.
// The caller must be the only process on that node.
func (s *Store) Recover(ctx context.Context, node string) error {
	for _, statement := range []string{
		`UPDATE requests SET due_at = 0, claim_until = 0 WHERE due_at IS NOT NULL AND (claim_node = $1 OR claim_until = 0)`,
		`DELETE FROM mutexes WHERE node = $1`,
		`UPDATE deliveries SET due_at = 0 WHERE due_at IS NOT NULL AND state = '` + string(Sending) + `' AND node = $1`,
	} {
		if _, err := s.write.ExecContext(ctx, statement, node); err != nil {
			return wrap(err, "recover the work of node %s", node)
		}
	}
	return nil
}
