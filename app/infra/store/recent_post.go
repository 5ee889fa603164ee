package store

import (
	"context"
	"database/sql"
	"time"
)

// RecentPost returns the outcome that was saved under a digest within that time, or ErrNotFound.
func (s *Store) RecentPost(ctx context.Context, digest string, within time.Duration) (string, error) {
	outcome, err := scanOne[string](s.read.QueryRowContext(ctx,
		`SELECT outcome FROM recent_posts WHERE digest = $1 AND at > $2`, digest, s.now().Add(-within).UnixMilli()))
	return outcome, wrap(err, "look for an earlier post")
}

// SaveRecentPost stores what came of a form, and forgets the outcomes that are older than keep.
func (s *Store) SaveRecentPost(ctx context.Context, digest, outcome string, keep time.Duration) error {
	now := s.now()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM recent_posts WHERE at <= $1`, now.Add(-keep).UnixMilli()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO recent_posts (digest, at, outcome) VALUES ($1, $2, $3)`, digest, now.UnixMilli(), outcome)
		return err
	}), "save the outcome of a post")
}
