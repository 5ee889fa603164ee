package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Freeze keeps applies from starting in an environment, or on one of its roots. The JSON names are a stored format.
type Freeze struct {
	ID          string `json:"id"`
	Environment string `json:"environment"`
	// Root is "" for the whole environment.
	Root   request.RootID `json:"root,omitempty"`
	Reason string         `json:"reason"`
	Until  time.Time      `json:"until"`
	Made   request.Act    `json:"made"`
}

// Covers names what is frozen.
func (f Freeze) Covers() string {
	if f.Root == "" {
		return f.Environment
	}
	return string(f.Root)
}

// StartFreeze stores a freeze, and forgets those that are over.
func (s *Store) StartFreeze(ctx context.Context, f Freeze, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM freezes WHERE ends_at <= $1`, s.now().UnixMilli()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO freezes (id, environment, root_id, ends_at, facts) VALUES ($1, $2, $3, $4, $5)`,
			f.ID, f.Environment, f.Root, f.Until.UnixMilli(), document{f})
		return err
	}), "freeze %s", f.Covers())
}

// LiftFreeze ends a freeze, and wakes the requests that wait for a lane.
func (s *Store) LiftFreeze(ctx context.Context, id string, entry audit.Entry) error {
	err := s.audited(ctx, entry, func(tx *sql.Tx) error {
		if _, err := scanOne[string](tx.QueryRowContext(ctx, `DELETE FROM freezes WHERE id = $1 RETURNING id`, id)); err != nil {
			return err
		}
		// The new version makes a worker that has just read the freeze go round again.
		_, err := tx.ExecContext(ctx, `UPDATE requests SET due_at = 0, version = version + 1 WHERE is_open = 1 AND next_step = $1`,
			request.TakeLane)
		return err
	})
	if err != nil {
		return wrap(err, "lift freeze %s", id)
	}
	return s.WakeDue(ctx)
}

// Freezes lists those that hold now, the longest first.
func (s *Store) Freezes(ctx context.Context) ([]Freeze, error) {
	list, err := collect(ctx, s.read, scanJSON[Freeze], `SELECT facts FROM freezes WHERE ends_at > $1 ORDER BY ends_at DESC, id`,
		s.now().UnixMilli())
	return list, wrap(err, "list freezes")
}

// FreezeOn returns the longest freeze that holds for a root now, or nil.
func (s *Store) FreezeOn(ctx context.Context, environment string, root request.RootID) (*Freeze, error) {
	list, err := s.Freezes(ctx)
	if err != nil {
		return nil, err
	}
	return LongestFreeze(list, environment, root), nil
}

// LongestFreeze picks from what Freezes has listed the one that holds longest for a root, or nil.
func LongestFreeze(list []Freeze, environment string, root request.RootID) *Freeze {
	for _, f := range list {
		if f.Environment == environment && (f.Root == "" || f.Root == root) {
			return &f
		}
	}
	return nil
}

// ErrFrozen means that a change would have let an apply start during a freeze. None of it was saved.
var ErrFrozen = errors.New("applies are frozen")

// refuseIfFrozen returns ErrFrozen if a freeze holds for r's root. It is called in the transaction that lets r's apply start, so that
// no freeze can begin between the check and that start.
func (s *Store) refuseIfFrozen(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	frozen, err := exists(ctx, tx, `SELECT 1 FROM freezes WHERE ends_at > $1 AND environment = $2 AND root_id IN ('', $3)`,
		s.now().UnixMilli(), r.Resource.Environment, r.Root)
	if err != nil {
		return err
	}
	if frozen {
		return ErrFrozen
	}
	return nil
}
