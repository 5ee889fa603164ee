package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Line is one line of a run's log.
type Line struct {
	// Number counts from 0.
	Number int
	Text   string
	// Restricted is true for a line that only those may read who see the whole of a shared root.
	Restricted bool
}

// AppendLog stores lines of a run's log. Lines that are there already stay, so a restarted worker may
// replay a log from the top.
func (s *Store) AppendLog(ctx context.Context, id request.RunID, lines []Line) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		for _, line := range lines {
			if _, err := tx.ExecContext(ctx, `INSERT INTO run_lines (run_id, seq, line, restricted) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				id, line.Number, line.Text, flag(line.Restricted)); err != nil {
				return err
			}
		}
		return nil
	}), "append to the log of run %s", id)
}

// ScrubLog passes a run's stored lines through scrub, for secrets that were not known when they were written.
func (s *Store) ScrubLog(ctx context.Context, id request.RunID, scrub func(string) string) error {
	lines, err := s.Log(ctx, id, 0, true)
	if err != nil {
		return wrap(err, "scrub the log of run %s", id)
	}
	for _, line := range lines {
		clean := scrub(line.Text)
		if clean == line.Text {
			continue
		}
		_, err := s.write.ExecContext(ctx, `UPDATE run_lines SET line = $3 WHERE run_id = $1 AND seq = $2`, id, line.Number, clean)
		if err != nil {
			return wrap(err, "scrub the log of run %s", id)
		}
	}
	return nil
}

// Log returns a run's log from line number first, with or without the restricted lines.
func (s *Store) Log(ctx context.Context, id request.RunID, first int, restricted bool) ([]Line, error) {
	lines, err := collect(ctx, s.read, func(row scanner) (line Line, err error) {
		err = row.Scan(&line.Number, &line.Text, &line.Restricted)
		return line, err
	}, `SELECT seq, line, restricted = 1 FROM run_lines WHERE run_id = $1 AND seq >= CAST($2 AS BIGINT) AND restricted <= $3 ORDER BY seq`,
		id, first, flag(restricted))
	return lines, wrap(err, "read the log of run %s", id)
}

// LogTail returns the number of the line at which the last n lines of a log start, or 0 if it has no more than n.
func (s *Store) LogTail(ctx context.Context, id request.RunID, n int, restricted bool) (int, error) {
	first, err := scanOne[int](s.read.QueryRowContext(ctx, `
		SELECT COALESCE((SELECT seq + 1 FROM run_lines WHERE run_id = $1 AND restricted <= $2 ORDER BY seq DESC LIMIT 1 OFFSET $3), 0)`,
		id, flag(restricted), n))
	return first, wrap(err, "measure the log of run %s", id)
}

// RemoveLogs replaces with one line the logs of up to 20 runs whose request closed before then. It reports whether it found any.
func (s *Store) RemoveLogs(ctx context.Context, before time.Time, line string) (found bool, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		runs, err := collect(ctx, tx, scanOne[request.RunID], `
			UPDATE runs SET log_removed = 1 WHERE log_removed = 0 AND id IN (
				SELECT runs.id FROM runs JOIN requests ON requests.id = runs.request_id
				WHERE log_removed = 0 AND started_at < $1 AND is_open = 0 AND closed_at < $1 LIMIT 20) RETURNING id`, before.UnixMilli())
		if err != nil {
			return err
		}
		for _, run := range runs {
			if _, err := tx.ExecContext(ctx, `DELETE FROM run_lines WHERE run_id = $1`, run); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, `INSERT INTO run_lines (run_id, seq, line) VALUES ($1, 0, $2)`, run, line); err != nil {
				return err
			}
		}
		found = len(runs) > 0
		return nil
	})
	return found, wrap(err, "remove old logs")
}
