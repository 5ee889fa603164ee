package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Kept lists the tables that a backup holds, each after those that it refers to. The rest are about one moment's processes and sign-ins.
var Kept = []string{
	"settings", "users", "api_tokens", "requests", "events", "unique_names", "resources", "runs", "run_lines", "request_secrets",
	"merge_requests", "state_versions", "state_locks", "audit_log", "looks", "notices", "notice_readers", "deliveries", "freezes", "ledgers", "leases",
	"trials", "trial_roots",
}

// Snapshot is the database at one moment. It holds nobody up.
type Snapshot struct{ tx *sql.Tx }

// Snapshot fixes the moment before it returns. The caller closes it.
func (s *Store) Snapshot(ctx context.Context) (Snapshot, error) {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := s.read.BeginTx(ctx, options)
	if err == nil {
		if _, err = scanOne[int](tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM settings`)); err != nil {
			_ = tx.Rollback()
		}
	}
	return Snapshot{tx}, wrap(err, "take a snapshot of the database")
}

// Close ends the snapshot.
func (s Snapshot) Close() { _ = s.tx.Rollback() } // It has written nothing.

// ErrNotEmpty means that a database has been used before.
var ErrNotEmpty = errors.New("it holds an installation already, and restoring replaces nothing; create a new one")

// Fill copies a snapshot, of either kind of database, into this one, all or nothing.
func (s *Store) Fill(ctx context.Context, from Snapshot) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		for _, table := range Kept {
			used, err := collect(ctx, tx, scanOne[int], `SELECT 1 FROM `+table+` LIMIT 1`)
			if len(used) > 0 {
				return ErrNotEmpty
			}
			if err := errors.Join(err, s.copyTable(ctx, tx, from.tx, table)); err != nil {
				return fmt.Errorf("table %s: %w", table, err)
			}
		}
		if !s.postgres {
			return nil
		}
		_, err := tx.ExecContext(ctx, `SELECT setval(pg_get_serial_sequence('audit_log', 'id'), MAX(id)) FROM audit_log`)
		return err
	}), "fill the database")
}

func (s *Store) copyTable(ctx context.Context, to, from *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table) //nolint:gosec // The names are those in Kept.
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters.
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets, marks := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range values {
		targets[i], marks[i] = &values[i], fmt.Sprint("$", i+1)
	}
	keepIDs := map[bool]string{true: "OVERRIDING SYSTEM VALUE"}[s.postgres]
	insert, err := to.PrepareContext(ctx, fmt.Sprintf(`INSERT INTO %s ("%s") %s VALUES (%s)`, table, strings.Join(columns, `", "`), keepIDs, strings.Join(marks, ", ")))
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			_, err = insert.ExecContext(ctx, values...)
		}
	}
	return errors.Join(err, rows.Err())
}

const lastBackup = "last_backup"

// NoteBackup records one that has been written whole.
func (s *Store) NoteBackup(ctx context.Context, entry audit.Entry) error {
	return errors.Join(s.SetSetting(ctx, lastBackup, entry.Time.Format(time.RFC3339)), s.Audit(ctx, entry))
}

// LastBackup is the zero time until there has been one.
func (s *Store) LastBackup(ctx context.Context) (time.Time, error) {
	text, err := s.ReadSetting(ctx, lastBackup)
	if err != nil || text == "" {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, text)
}

// Distrust readies a database that was restored from a backup of that time for a world that may have moved on. It returns the requests that it held.
func (s *Store) Distrust(ctx context.Context, backedUp time.Time, entry audit.Entry) (held []request.ID, err error) {
	unfinished, err := s.Unfinished(ctx)
	for _, u := range unfinished {
		if u.Restored(backedUp, s.now()) && err == nil {
			held = append(held, u.ID)
			_, err = s.Update(ctx, u.ID, func(r *request.Request) error { r.Restored(backedUp, s.now()); return nil })
		}
	}
	if err != nil {
		return nil, err
	}
	return held, wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE requests SET claim_until = 0; UPDATE resources SET drift_due = 1, health_due = 0`)
		return err
	}), "ready the restored database")
}
