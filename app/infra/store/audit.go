package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/sutler-portal/sutler/app/core/audit"
)

// Audit appends an entry that goes with no other change to the database.
func (s *Store) Audit(ctx context.Context, e audit.Entry) error {
	return wrap(s.audited(ctx, e, func(*sql.Tx) error { return nil }), "append to the audit log")
}

// audited makes a change and appends its entry, both or neither.
func (s *Store) audited(ctx context.Context, e audit.Entry, change func(*sql.Tx) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return appendAudit(ctx, tx, e)
	})
}

func appendAudit(ctx context.Context, tx *sql.Tx, e audit.Entry) error {
	id, err := scanOne[int64](tx.QueryRowContext(ctx, `
		INSERT INTO audit_log (at, actor, target, team, action, result, entry) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
		e.Time.UnixMilli(), e.ActorText(), e.TargetText(), e.Team, e.Action, e.Result, document{e}))
	if err != nil {
		return err
	}
	e.ID = id
	return indexAudit(ctx, tx, e)
}

// indexAudit makes a stored entry searchable.
func indexAudit(ctx context.Context, tx *sql.Tx, e audit.Entry) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO audit_search (id, ticket, words) VALUES ($1, $2, $3)`, e.ID, e.Ticket, Fold(e.SearchText()))
	return err
}

// AuditRange selects a page of the audit log, newest first unless it says otherwise.
type AuditRange struct {
	// After continues from the entry with that ID.
	After       int64
	OldestFirst bool
	Limit       int
}

// AuditLog lists the entries that match a filter.
func (s *Store) AuditLog(ctx context.Context, f audit.Filter, r AuditRange) ([]audit.Entry, error) {
	var c conditions
	contains := func(column, text string) {
		for word := range strings.FieldsSeq(text) {
			c.add(like(&c, column, "%"+escapeLike(word)+"%"))
		}
	}
	equals := func(column, text string) {
		if text != "" {
			c.add(column + " = " + c.bind(text))
		}
	}
	contains("actor", f.Actor)
	// An older node, in the moment before it stops, writes entries that have no words until the next start.
	contains("COALESCE(words, target)", Fold(f.Target))
	equals("team", f.Team)
	equals("action", string(f.Action))
	equals("result", string(f.Result))
	if !f.From.IsZero() {
		c.add("at >= " + c.bind(f.From.UnixMilli()))
	}
	if !f.To.IsZero() {
		c.add("at <= " + c.bind(f.To.UnixMilli()))
	}
	beyond, order := "audit_log.id < ", " ORDER BY audit_log.id DESC"
	if r.OldestFirst {
		beyond, order = "audit_log.id > ", " ORDER BY audit_log.id"
	}
	if r.After != 0 {
		c.add(beyond + c.bind(r.After))
	}
	const entries = "SELECT entry, audit_log.id, COALESCE(ticket, '') FROM audit_log LEFT JOIN audit_search USING (id)"
	query := entries + c.where() + order + c.limit(r.Limit)
	list, err := collect(ctx, s.read, func(row scanner) (e audit.Entry, err error) {
		err = row.Scan(document{&e}, &e.ID, &e.Ticket)
		return e, err
	}, query, c.args...)
	return list, wrap(err, "read the audit log")
}
