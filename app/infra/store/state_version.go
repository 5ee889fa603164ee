package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// StateVersion is one save of a root's state.
type StateVersion struct {
	Version int64
	Saved   time.Time
	Bytes   int
	// Request is the one whose run saved it. It is "" if an admin restored the version RestoredFrom.
	Request      request.ID
	RestoredFrom int64
}

// StateVersions lists a root's versions below before, or all if that is 0, the newest first.
func (s *Store) StateVersions(ctx context.Context, root request.RootID, before int64, limit int) ([]StateVersion, error) {
	list, err := collect(ctx, s.read, func(row scanner) (v StateVersion, err error) {
		err = row.Scan(&v.Version, millis{&v.Saved}, &v.Bytes, &v.Request, &v.RestoredFrom)
		return v, err
	}, `SELECT v.version, v.saved_at, LENGTH(v.sealed), COALESCE(r.request_id, ''), v.restored_from
		FROM state_versions v LEFT JOIN runs r ON r.id = v.run_id
		WHERE v.root_id = $1 AND (v.version < CAST($2 AS BIGINT) OR $2 = 0) ORDER BY v.version DESC LIMIT $3`, root, before, limit)
	return list, wrap(err, "list the versions of %s", root)
}

// StateAt returns one version, still encrypted.
func (s *Store) StateAt(ctx context.Context, root request.RootID, version int64) ([]byte, error) {
	sealed, err := scanOne[[]byte](s.read.QueryRowContext(ctx,
		`SELECT sealed FROM state_versions WHERE root_id = $1 AND version = $2`, root, version))
	return sealed, wrap(err, "read version %d of %s", version, root)
}

// ErrStateInUse means that the state is locked or about to be written, or has a version that the caller did not know of.
var ErrStateInUse = errors.New("the state is in use")

// Restoration is an earlier version of a state, to be stored as the newest. Sealed is the encrypted state, made from the version From.
// Latest is the newest version that the caller knows of, and Affected are the root's resources.
type Restoration struct {
	Root         request.RootID
	From, Latest int64
	Sealed       []byte
	Affected     []request.ResourceID
}

// RestoreState makes an earlier version of a state the newest. Whether the affected resources are in sync is unknown until their
// next drift check, which it asks for.
func (s *Store) RestoreState(ctx context.Context, r Restoration, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		err := s.addRestoredVersion(ctx, tx, r)
		if isDuplicate(err) || errors.Is(err, sql.ErrNoRows) {
			return ErrStateInUse
		}
		if err != nil {
			return err
		}
		return s.recheckRestored(ctx, tx, r.Affected)
	}), "restore the state of %s", r.Root)
}

// addRestoredVersion fails with a duplicate if the state is locked or has a newer version, and with no rows if a request has the lane.
func (s *Store) addRestoredVersion(ctx context.Context, tx *sql.Tx, r Restoration) error {
	// The lock's row keeps an apply from beginning until the commit, though it is deleted before that.
	_, err := tx.ExecContext(ctx, `INSERT INTO state_locks (root_id, lock_id, info, locked_at) VALUES ($1, '', '', 0)`, r.Root)
	if err != nil {
		return err
	}
	const laneIsFree = `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM requests WHERE root_id = $1 AND has_lane = 1)`
	if _, err := scanOne[int](tx.QueryRowContext(ctx, laneIsFree, r.Root)); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO state_versions (root_id, version, run_id, saved_at, sealed, restored_from) VALUES ($1, $2, '', $3, $4, $5)`,
		r.Root, r.Latest+1, s.now().UnixMilli(), r.Sealed, r.From)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM state_locks WHERE root_id = $1`, r.Root)
	return err
}

// recheckRestored voids the last drift check of a root's resources, and asks for another.
func (s *Store) recheckRestored(ctx context.Context, tx *sql.Tx, resources []request.ResourceID) error {
	if len(resources) == 0 {
		return nil
	}
	now := s.now()
	unknown := Drift{At: now, Failure: &plan.Diagnostic{Summary: "An admin has restored an earlier state, which has not been checked yet"}}
	for _, id := range resources {
		_, err := tx.ExecContext(ctx, `UPDATE resources SET drift = $2, drift_wanted = $3, drift_due = $3 WHERE id = $1`,
			id.String(), document{unknown}, now.UnixMilli())
		if err != nil {
			return err
		}
	}
	return s.wakeChore(ctx, tx, choreJob{Chore: DriftChecks}, resources[0].Environment)
}
