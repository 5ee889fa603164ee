package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
)

// AssignEntry stores an existing entry of a shared map as a team's resource, with no request. It returns ErrDuplicate if its ID is in use.
func (s *Store) AssignEntry(ctx context.Context, resource request.Resource, names []request.UniqueName, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO resources (id, team, facts, search) VALUES ($1, $2, $3, $4)`,
			resource.ID.String(), resource.ID.Team, document{resource}, searchText(resource))
		if isDuplicate(err) {
			return ErrDuplicate
		}
		if err != nil {
			return err
		}
		if err := checkNoOpenRequest(ctx, tx, resource.ID); err != nil {
			return err
		}
		if err := checkNotMoved(ctx, tx, resource.ID); err != nil {
			return err
		}
		if err := replaceNames(ctx, tx, resource.ID, names); err != nil {
			return err
		}
		if err := s.publishLinks(ctx, tx, resource.ID, resource, ""); err != nil {
			return err
		}
		return s.wakeChecks(ctx, tx, resource.ID.Environment)
	}), "give %s to its team", resource.ID)
}

// ReleaseEntry forgets a resource, and leaves its entry and the real thing alone. It returns ErrDuplicate while a request for it is open.
func (s *Store) ReleaseEntry(ctx context.Context, id request.ResourceID, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		if err := refuseIfUsed(ctx, tx, id); err != nil {
			return err
		}
		if err := deleteResource(ctx, tx, id); err != nil {
			return err
		}
		return checkNoOpenRequest(ctx, tx, id)
	}), "take %s back", id)
}

// checkNoOpenRequest returns ErrDuplicate if the resource has an open request.
func checkNoOpenRequest(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	open, err := exists(ctx, tx, `SELECT 1 FROM requests WHERE resource_id = $1 AND is_open = 1`, id.String())
	if err != nil {
		return err
	}
	if open {
		return ErrDuplicate
	}
	return nil
}
