package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// HeldNames lists the names of a scope that a resource or an open request holds.
func (s *Store) HeldNames(ctx context.Context, scope string) ([]string, error) {
	names, err := collect(ctx, s.read, scanOne[string], `SELECT name FROM unique_names WHERE scope = $1`, scope)
	return names, wrap(err, "list the names that are held")
}

// GiveEntry stores a resource that no request has made. It returns ErrDuplicate if its ID is in use.
func (s *Store) GiveEntry(ctx context.Context, resource request.Resource, names []request.UniqueName, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO resources (id, team, facts, search) VALUES ($1, $2, $3, $4)`,
			resource.ID.String(), resource.ID.Team, document{resource}, searchText(resource))
		if isDuplicate(err) {
			return ErrDuplicate
		}
		if err != nil {
			return err
		}
		if err := checkIdle(ctx, tx, resource.ID); err != nil {
			return err
		}
		if err := settleNames(ctx, tx, resource.ID, names); err != nil {
			return err
		}
		return s.wakeChecks(ctx, tx, resource.ID.Environment)
	}), "give %s to its team", resource.ID)
}

// ReleaseEntry forgets a resource, and leaves the real thing alone. It returns ErrDuplicate while a request for it is open.
func (s *Store) ReleaseEntry(ctx context.Context, id request.ResourceID, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		if err := forget(ctx, tx, id); err != nil {
			return err
		}
		return checkIdle(ctx, tx, id)
	}), "take %s back", id)
}

func checkIdle(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	n, err := scanOne[int](tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM requests WHERE resource_id = $1 AND is_open = 1`, id.String()))
	if err == nil && n > 0 {
		return ErrDuplicate
	}
	return err
}
