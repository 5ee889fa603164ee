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
	// Request saved it, unless an admin did, by restoring the version RestoredFrom.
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
	sealed, err := scanOne[[]byte](s.read.QueryRowContext(ctx, `SELECT sealed FROM state_versions WHERE root_id = $1 AND version = $2`, root, version))
	return sealed, wrap(err, "read version %d of %s", version, root)
}

// ErrStateInUse means that the state is locked or about to be written, or has a version that the caller did not know of.
var ErrStateInUse = errors.New("the state is in use")

// Restoration makes Sealed, which was made from the version From, the one after Latest.
type Restoration struct {
	Root         request.RootID
	From, Latest int64
	Sealed       []byte
	Affected     []request.ResourceID
}

// RestoreState leaves the affected resources' sync unknown until their next check, which it asks for.
func (s *Store) RestoreState(ctx context.Context, r Restoration, entry audit.Entry) error {
	now := s.now()
	unknown := Drift{At: now, Failure: &plan.Diagnostic{Summary: "An admin has restored an earlier state, which has not been checked yet"}}
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		// Holding the lock until the commit keeps an apply from beginning in between.
		_, err := tx.ExecContext(ctx, `INSERT INTO state_locks (root_id, lock_id, info, locked_at) VALUES ($1, '', '', 0)`, r.Root)
		if err == nil {
			_, err = scanOne[int](tx.QueryRowContext(ctx, `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM requests WHERE root_id = $1 AND has_lane = 1)`, r.Root))
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO state_versions (root_id, version, run_id, saved_at, sealed, restored_from) VALUES ($1, $2, '', $3, $4, $5)`,
				r.Root, r.Latest+1, now.UnixMilli(), r.Sealed, r.From)
		}
		if isDuplicate(err) || errors.Is(err, sql.ErrNoRows) {
			return ErrStateInUse
		}
		for i := 0; i < len(r.Affected) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `UPDATE resources SET drift = $2, drift_wanted = $3, drift_due = $3 WHERE id = $1`, r.Affected[i].String(), document{unknown}, now.UnixMilli())
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM state_locks WHERE root_id = $1`, r.Root)
		}
		return err
	}), "restore the state of %s", r.Root)
}
