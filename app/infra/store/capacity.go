package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Admission decides whether a request may be stored, given what some kinds hold and have pending in its environment.
// No other admission can change that meanwhile.
type Admission struct {
	Kinds []string
	// Decide must do no I/O.
	Decide func(request.CapacityUsage) error
}

// CapacityUsage returns the resources and open requests of those kinds in an environment.
func (s *Store) CapacityUsage(ctx context.Context, environment string, kinds []string) (request.CapacityUsage, error) {
	usage, err := readUsage(ctx, s.read, environment, kinds)
	return usage, wrap(err, "read the use of capacity in %s", environment)
}

// readUsage reads a kind's requests first. One that is published in between is then seen twice, which counts once, and is not missed.
func readUsage(ctx context.Context, q querier, environment string, kinds []string) (request.CapacityUsage, error) {
	var usage request.CapacityUsage
	for _, kind := range kinds {
		var open, applied conditions
		within := Search{Environment: environment, Kind: kind}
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
		usage.Open = append(usage.Open, requests...)
		usage.Resources = append(usage.Resources, resources...)
	}
	return usage, nil
}

// lockLedger locks a row that stands for something which has no row of its own.
func lockLedger(ctx context.Context, tx *sql.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO ledgers (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = excluded.id`, id)
	return err
}

// admit asks each admission. It locks the row of id's environment first, so that admissions there take turns whatever their kind.
func admit(ctx context.Context, tx *sql.Tx, id request.ResourceID, admissions []Admission) error {
	for _, admission := range admissions {
		if err := lockLedger(ctx, tx, id.Environment); err != nil {
			return err
		}
		usage, err := readUsage(ctx, tx, id.Environment, admission.Kinds)
		if err != nil {
			return err
		}
		if err := admission.Decide(usage); err != nil {
			return err
		}
	}
	return nil
}
