package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Admission decides whether a request may be stored, given the books as no other admission can change them meanwhile. It must do no I/O.
type Admission func(request.Books) error

// Books returns the resources and open requests of id's kind in its environment.
func (s *Store) Books(ctx context.Context, id request.ResourceID) (request.Books, error) {
	books, err := readBooks(ctx, s.read, id)
	return books, wrap(err, "read the books of %s in %s", id.Kind, id.Environment)
}

// readBooks takes the requests first: one that is published in between is then seen twice, which counts once, and not missed.
func readBooks(ctx context.Context, q querier, id request.ResourceID) (books request.Books, err error) {
	var open, applied conditions
	within := Search{Environment: id.Environment, Kind: id.Kind}
	within.narrow(&open, "resource_id")
	within.narrow(&applied, "id")
	open.add("is_open = 1 AND facts <> ''") // The request being made has none yet.
	if books.Open, err = collect(ctx, q, scanRequest, "SELECT facts, version FROM requests"+open.where(), open.args...); err != nil {
		return books, err
	}
	books.Resources, err = collect(ctx, q, scanJSON[request.Resource], "SELECT facts FROM resources"+applied.where(), applied.args...)
	return books, err
}

func admit(ctx context.Context, tx *sql.Tx, id request.ResourceID, admissions []Admission) error {
	for _, admission := range admissions {
		if _, err := tx.ExecContext(ctx, `INSERT INTO ledgers (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = excluded.id`, id.Environment+"/"+id.Kind); err != nil {
			return err
		}
		books, err := readBooks(ctx, tx, id)
		if err == nil {
			err = admission(books)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
