package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// ErrNotLocked means that the writer does not hold the state's lock.
var ErrNotLocked = errors.New("the state is not locked with that ID")

// StateLock is a lock on a root's state.
type StateLock struct {
	ID string
	// Info is the engine's own description of the lock, as JSON.
	Info string
	Run  request.RunID
}

// State returns the newest version of a root's state, still encrypted.
func (s *Store) State(ctx context.Context, root request.RootID) ([]byte, error) {
	sealed, err := scanOne[[]byte](s.read.QueryRowContext(ctx,
		`SELECT sealed FROM state_versions WHERE root_id = $1 ORDER BY version DESC LIMIT 1`, root))
	return sealed, wrap(err, "read the state of %s", root)
}

// SaveState adds a version of a root's state, for the holder of its lock only.
func (s *Store) SaveState(ctx context.Context, root request.RootID, lockID string, run request.RunID, sealed []byte) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		// Touching the lock's row keeps it from being released until this commits.
		_, err := scanOne[int](tx.QueryRowContext(ctx,
			`UPDATE state_locks SET lock_id = lock_id WHERE root_id = $1 AND lock_id = $2 RETURNING 1`, root, lockID))
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNotLocked
		}
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO state_versions (root_id, version, run_id, saved_at, sealed)
			VALUES ($1, (SELECT COALESCE(MAX(version), 0) + 1 FROM state_versions WHERE root_id = $1), $2, $3, $4)`,
			root, run, s.now().UnixMilli(), sealed)
		return err
	}), "save the state of %s", root)
}

// LockState takes the lock if it is free, and returns whichever lock then holds.
func (s *Store) LockState(ctx context.Context, root request.RootID, lock StateLock) (StateLock, error) {
	err := s.write.QueryRowContext(ctx, `
		INSERT INTO state_locks (root_id, lock_id, info, locked_at, run_id) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (root_id) DO UPDATE SET root_id = excluded.root_id RETURNING lock_id, info, run_id`,
		root, lock.ID, lock.Info, s.now().UnixMilli(), lock.Run).Scan(&lock.ID, &lock.Info, &lock.Run)
	return lock, wrap(err, "lock the state of %s", root)
}

// StateLock returns the lock on a root's state, or ErrNotFound.
func (s *Store) StateLock(ctx context.Context, root request.RootID) (StateLock, error) {
	var lock StateLock
	err := s.read.QueryRowContext(ctx, `SELECT lock_id, info, run_id FROM state_locks WHERE root_id = $1`, root).
		Scan(&lock.ID, &lock.Info, &lock.Run)
	return lock, wrap(err, "read the lock on %s", root)
}

// HeldLock is a lock as an admin sees it.
type HeldLock struct {
	Root    request.RootID
	Request request.ID
	Since   time.Time
	// Live is false once the run that took it has ended, so that nothing will release it.
	Live bool
}

// StateLocks lists the built-in backend's locks, the oldest first.
func (s *Store) StateLocks(ctx context.Context) ([]HeldLock, error) {
	list, err := collect(ctx, s.read, func(row scanner) (l HeldLock, err error) {
		err = row.Scan(&l.Root, &l.Request, millis{&l.Since}, &l.Live)
		return l, err
	}, `SELECT l.root_id, COALESCE(r.request_id, ''), l.locked_at, COALESCE(r.result, '') = $1
		FROM state_locks l LEFT JOIN runs r ON r.id = l.run_id ORDER BY l.locked_at`, request.Running)
	return list, wrap(err, "list state locks")
}

// UnlockState releases that lock, and leaves any other.
func (s *Store) UnlockState(ctx context.Context, root request.RootID, lockID string) error {
	_, err := s.write.ExecContext(ctx, `DELETE FROM state_locks WHERE root_id = $1 AND lock_id = $2`, root, lockID)
	return wrap(err, "unlock the state of %s", root)
}
