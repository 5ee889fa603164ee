package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Admission decides whether a request may be stored, given what its kind holds and has pending in its environment. No other
// admission can change that meanwhile. It must do no I/O.
type Admission func(request.CapacityUsage) error

// CapacityUsage returns the resources and open requests of id's kind in its environment.
func (s *Store) CapacityUsage(ctx context.Context, id request.ResourceID) (request.CapacityUsage, error) {
	usage, err := readUsage(ctx, s.read, id)
	return usage, wrap(err, "read the use of capacity by %s in %s", id.Kind, id.Environment)
}

// readUsage reads the requests first. One that is published in between is then seen twice, which counts once, and is not missed.
func readUsage(ctx context.Context, q querier, id request.ResourceID) (request.CapacityUsage, error) {
	var open, applied conditions
	within := Search{Environment: id.Environment, Kind: id.Kind}
	within.narrow(&open, "resource_id")
	within.narrow(&applied, "id")
	open.add("is_open = 1 AND facts <> ''") // The request being made has no facts yet.
	requests, err := collect(ctx, q, scanRequest, "SELECT facts, version FROM requests"+open.where(), open.args...)
	if err != nil {
		return request.CapacityUsage{}, err
	}
	resources, err := collect(ctx, q, scanJSON[request.Resource], "SELECT facts FROM resources"+applied.where(), applied.args...)
	if err != nil {
		return request.CapacityUsage{}, err
	}
	return request.CapacityUsage{Open: requests, Resources: resources}, nil
}

// admit asks each admission. It locks the row of id's kind and environment first, so that admissions there take turns.
func admit(ctx context.Context, tx *sql.Tx, id request.ResourceID, admissions []Admission) error {
	for _, admission := range admissions {
		_, err := tx.ExecContext(ctx, `INSERT INTO ledgers (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = excluded.id`,
			id.Environment+"/"+id.Kind)
		if err != nil {
			return err
		}
		usage, err := readUsage(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := admission(usage); err != nil {
			return err
		}
	}
	return nil
}
