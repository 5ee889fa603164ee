package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/request"
)

// SeenPlan is a plan that a user had on their screen. The zero value is none.
type SeenPlan struct {
	Revision int           `json:"revision"`
	Run      request.RunID `json:"run"`
	Seal     request.Seal  `json:"seal"`
}

// LastSeen is what a user has seen of a request. The JSON names are a stored format.
type LastSeen struct {
	// Version is the request's, when they last opened its page.
	Version int64 `json:"version"`
	// Last is the latest plan that they saw, and Former the different one before it.
	Last   SeenPlan `json:"last,omitzero"`
	Former SeenPlan `json:"former,omitzero"`
}

// LastSeen returns what a user has seen of a request, which is the zero value if they have never opened it.
func (s *Store) LastSeen(ctx context.Context, user string, id request.ID) (LastSeen, error) {
	look, err := scanJSON[LastSeen](s.read.QueryRowContext(ctx, `SELECT facts FROM looks WHERE user_id = $1 AND request_id = $2`, user, id))
	if errors.Is(err, sql.ErrNoRows) {
		return LastSeen{}, nil
	}
	return look, wrap(err, "read the last look at %s", id)
}

// SaveLastSeen records what a user has seen of a request. With markRead, it also marks the request's notices as read.
func (s *Store) SaveLastSeen(ctx context.Context, user string, id request.ID, look LastSeen, markRead bool) error {
	var at int64
	if markRead {
		at = s.now().UnixMilli()
	}
	_, err := s.write.ExecContext(ctx, `
		INSERT INTO looks (user_id, request_id, at, facts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (user_id, request_id) DO UPDATE SET at = COALESCE(NULLIF(excluded.at, 0), looks.at), facts = excluded.facts`,
		user, id, at, document{look})
	return wrap(err, "record a look at %s", id)
}
