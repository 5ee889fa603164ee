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

// BackedUpTables lists the tables that a backup holds, each after those that it refers to. The others describe running processes
// and sign-ins, which mean nothing after a restore.
var BackedUpTables = []string{
	"settings", "users", "api_tokens", "requests", "events", "unique_names", "resources", "runs", "run_lines", "request_secrets",
	"merge_requests", "state_versions", "state_locks", "audit_log", "looks", "notices", "notice_readers", "deliveries",
	"freezes", "ledgers", "leases", "trials", "trial_roots", "audit_search", "resource_looks",
	"request_audience", "former_addresses", "service_accounts", "service_tokens",
	"links", "field_secrets", "secret_outputs", "batches", "bundle_requests",
}

// Snapshot is a read-only view of the database at one moment. It blocks no writer.
type Snapshot struct{ tx *sql.Tx }

// Snapshot returns the database as it is now. The caller closes it.
func (s *Store) Snapshot(ctx context.Context) (Snapshot, error) {
	const operation = "take a snapshot of the database"
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := s.read.BeginTx(ctx, options)
	if err != nil {
		return Snapshot{}, wrap(err, operation)
	}
	// A transaction's view is fixed by its first read, not by its start.
	if _, err := scanOne[int](tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM settings`)); err != nil {
		_ = tx.Rollback()
		return Snapshot{}, wrap(err, operation)
	}
	return Snapshot{tx}, nil
}

// Close ends the snapshot.
func (s Snapshot) Close() { _ = s.tx.Rollback() } // It has written nothing.

// ErrNotEmpty means that a database has been used before.
var ErrNotEmpty = errors.New("it holds an installation already, and restoring replaces nothing; create a new one")

// Fill copies a snapshot, of either kind of database, into this one, all or nothing.
func (s *Store) Fill(ctx context.Context, from Snapshot) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		for _, table := range BackedUpTables {
			used, err := exists(ctx, tx, `SELECT 1 FROM `+table+` LIMIT 1`)
			if err != nil {
				return fmt.Errorf("table %s: %w", table, err)
			}
			if used {
				return ErrNotEmpty
			}
			if err := s.copyTable(ctx, tx, from.tx, table); err != nil {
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
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table) //nolint:gosec // The names are those in BackedUpTables.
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
	var keepIDs string
	if s.postgres {
		keepIDs = "OVERRIDING SYSTEM VALUE"
	}
	insert, err := to.PrepareContext(ctx,
		fmt.Sprintf(`INSERT INTO %s ("%s") %s VALUES (%s)`, table, strings.Join(columns, `", "`), keepIDs, strings.Join(marks, ", ")))
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}

const lastBackup = "last_backup"

// NoteBackup records that a backup is complete, as a setting and in the audit log. Each is tried though the other fails.
func (s *Store) NoteBackup(ctx context.Context, entry audit.Entry) error {
	return errors.Join(s.SetSetting(ctx, lastBackup, entry.Time.Format(time.RFC3339)), s.Audit(ctx, entry))
}

// LastBackup returns when the last backup was made, or the zero time.
func (s *Store) LastBackup(ctx context.Context) (time.Time, error) {
	text, err := s.ReadSetting(ctx, lastBackup)
	if err != nil || text == "" {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, text)
}

// AfterRestore readies a database that was restored from a backup of that time, since which git and the real things may have changed.
// It holds the requests that may have gone further, frees all claims and makes every check due. It returns the requests that it held.
func (s *Store) AfterRestore(ctx context.Context, backedUp time.Time, entry audit.Entry) (held []request.ID, err error) {
	unfinished, err := s.Unfinished(ctx)
	if err != nil {
		return nil, err
	}
	for _, u := range unfinished {
		if !u.Work().Restored(backedUp, s.now()) { // This changes only the copy.
			continue
		}
		_, err := s.Update(ctx, u.ID, func(r *request.Request) error {
			r.Work().Restored(backedUp, s.now())
			return nil
		})
		if err != nil {
			return nil, err
		}
		held = append(held, u.ID)
	}
	return held, wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE requests SET claim_until = 0; UPDATE resources SET drift_due = 1, health_due = 0`)
		return err
	}), "ready the restored database")
}
