package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
)

// NameTakenError means that another resource, or an open request for one, holds a real-world name.
type NameTakenError struct {
	request.UniqueName
}

func (e *NameTakenError) Error() string { return fmt.Sprintf("the %s is taken", e.UniqueName) }

// HeldNames lists the names of a scope that a resource or an open request holds.
func (s *Store) HeldNames(ctx context.Context, scope string) ([]string, error) {
	names, err := collect(ctx, s.read, scanOne[string], `SELECT name FROM unique_names WHERE scope = $1`, scope)
	return names, wrap(err, "list the names that are held")
}

// CheckNames returns a *NameTakenError if anything but that resource holds one of the names. It
// reserves nothing: saving a request does that.
func (s *Store) CheckNames(ctx context.Context, id request.ResourceID, names []request.UniqueName) error {
	for _, name := range names {
		holder, err := scanOne[string](s.read.QueryRowContext(ctx,
			`SELECT resource_id FROM unique_names WHERE scope = $1 AND name = $2`, name.Scope, name.Name))
		if errors.Is(err, sql.ErrNoRows) {
			continue
		}
		if err != nil {
			return wrap(err, "look up a name")
		}
		if holder != id.String() {
			return &NameTakenError{name}
		}
	}
	return nil
}

// saveNames makes the reservations follow the request. While it is open it keeps the names of all
// its revisions, since an earlier one may have been applied in part.
func saveNames(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	resource := r.Resource.String()
	if r.Closed != nil {
		_, err := tx.ExecContext(ctx, `DELETE FROM unique_names WHERE resource_id = $1 AND request_id = $2`, resource, r.ID)
		return err
	}
	return reserveNames(ctx, tx, resource, sql.NullString{String: string(r.ID), Valid: true}, r.Current.Names)
}

// replaceNames leaves the resource holding exactly these names.
func replaceNames(ctx context.Context, tx *sql.Tx, id request.ResourceID, names []request.UniqueName) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM unique_names WHERE resource_id = $1`, id.String()); err != nil {
		return err
	}
	return reserveNames(ctx, tx, id.String(), sql.NullString{}, names)
}

func reserveNames(ctx context.Context, tx *sql.Tx, resource string, requestID sql.NullString, names []request.UniqueName) error {
	for _, name := range names {
		holder, err := scanOne[string](tx.QueryRowContext(ctx, `
			INSERT INTO unique_names (scope, name, resource_id, request_id) VALUES ($1, $2, $3, $4)
			ON CONFLICT (scope, name) DO UPDATE SET name = excluded.name RETURNING resource_id`,
			name.Scope, name.Name, resource, requestID))
		if err != nil {
			return err
		}
		if holder != resource {
			return &NameTakenError{name}
		}
	}
	return nil
}
