package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/request"
)

// ErrFrozen means that a change would have let an apply start during a freeze. None of it was saved.
var ErrFrozen = errors.New("applies are frozen")

// refuseIfFrozen is called in the transaction that lets r's apply start, so that no freeze can begin between a look and that start.
func (s *Store) refuseIfFrozen(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	freezes, err := scanOne[int](tx.QueryRowContext(ctx, `
		SELECT COUNT(*) FROM freezes WHERE ends_at > $1 AND environment = $2 AND root_id IN ('', $3)`,
		s.now().UnixMilli(), r.Resource.Environment, r.Root))
	if err != nil {
		return err
	}
	if freezes > 0 {
		return ErrFrozen
	}
	return nil
}
