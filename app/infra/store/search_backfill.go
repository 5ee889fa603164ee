package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// backfillBatch is how many rows one transaction gives their search text.
const backfillBatch = 1000

// backfillSearch gives a search text to each row that an earlier release has stored without one. It works in batches,
// so a start that is interrupted goes on where it stopped.
func (s *Store) backfillSearch(ctx context.Context) error {
	if err := backfill(ctx, s, "requests", func(r request.Request) string { return requestSearchText(&r) }); err != nil {
		return fmt.Errorf("make the requests searchable: %w", err)
	}
	if err := backfill(ctx, s, "resources", searchText); err != nil {
		return fmt.Errorf("make the resources searchable: %w", err)
	}
	if err := s.backfillAudit(ctx); err != nil {
		return fmt.Errorf("make the audit log searchable: %w", err)
	}
	return nil
}

// backfill sets each empty search column of a table from its row's facts. text never returns "".
func backfill[T any](ctx context.Context, s *Store, table string, text func(T) string) error {
	type row struct {
		id    string
		facts T
	}
	scan := func(from scanner) (r row, err error) {
		err = from.Scan(&r.id, document{&r.facts})
		return r, err
	}
	for {
		rows, err := collect(ctx, s.write, scan, fmt.Sprintf(`SELECT id, facts FROM %s WHERE search = '' LIMIT %d`, table, backfillBatch))
		if err != nil || len(rows) == 0 {
			return err
		}
		update := fmt.Sprintf(`UPDATE %s SET search = $2 WHERE id = $1 AND search = ''`, table) //nolint:gosec // table is a constant.
		err = s.transact(ctx, func(tx *sql.Tx) error {
			for _, r := range rows {
				if _, err := tx.ExecContext(ctx, update, r.id, text(r.facts)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// backfillAudit adds a row of audit_search for each entry that has none. The log itself is not touched.
func (s *Store) backfillAudit(ctx context.Context) error {
	scan := func(from scanner) (e audit.Entry, err error) {
		err = from.Scan(document{&e}, &e.ID)
		return e, err
	}
	var after int64
	for {
		entries, err := collect(ctx, s.write, scan, `
			SELECT entry, id FROM audit_log WHERE id > $1 AND NOT EXISTS (SELECT 1 FROM audit_search WHERE audit_search.id = audit_log.id)
			ORDER BY id LIMIT $2`, after, backfillBatch)
		if err != nil || len(entries) == 0 {
			return err
		}
		if err := s.addRequestTerms(ctx, entries); err != nil {
			return err
		}
		err = s.transact(ctx, func(tx *sql.Tx) error {
			for _, e := range entries {
				if err := indexAudit(ctx, tx, e); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		after = entries[len(entries)-1].ID
	}
}

// addRequestTerms gives each entry about a request the ticket and the real-world names that its revision had.
func (s *Store) addRequestTerms(ctx context.Context, entries []audit.Entry) error {
	requests := map[string]*request.Request{}
	for i, e := range entries {
		if e.Request == "" {
			continue
		}
		if requests[e.Request] == nil {
			r, err := s.Request(ctx, request.ID(e.Request))
			if errors.Is(err, ErrNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			requests[e.Request] = &r
		}
		entries[i] = e.WithTermsOf(requests[e.Request])
	}
	return nil
}
