package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Leased is a lease with its resource.
type Leased struct {
	request.Lease
	Resource request.ResourceID
}

const leasedColumns = `leases.facts, resource_id`

func scanLeased(row scanner) (l Leased, err error) {
	var resource string
	if err = row.Scan(document{&l.Lease}, &resource); err == nil {
		l.Resource, err = request.ParseResourceID(resource)
	}
	return l, err
}

// Leases lists a resource's, the one that ends soonest first.
func (s *Store) Leases(ctx context.Context, id request.ResourceID) ([]request.Lease, error) {
	list, err := collect(ctx, s.read, scanJSON[request.Lease], `SELECT facts FROM leases WHERE resource_id = $1 ORDER BY ends_at, id`, id.String())
	return list, wrap(err, "list the leases of %s", id)
}

// LeasesIn lists those within a scope, in the same order.
func (s *Store) LeasesIn(ctx context.Context, scope Scope) ([]Leased, error) {
	var c conditions
	c.add(scope.holds(&c, "resource_id"))
	list, err := collect(ctx, s.read, scanLeased, "SELECT "+leasedColumns+" FROM leases JOIN resources ON resources.id = resource_id"+c.where()+" ORDER BY ends_at, leases.id", c.args...)
	return list, wrap(err, "list leases")
}

// TakeLease returns a lease that is due to be looked at, and puts that off until then. With none it returns ErrNotFound.
func (s *Store) TakeLease(ctx context.Context, until time.Time) (l Leased, err error) {
	now := s.now().UnixMilli()
	id, err := scanOne[string](s.read.QueryRowContext(ctx, `SELECT id FROM leases WHERE due_at <= $1 ORDER BY due_at, ends_at LIMIT 1`, now))
	if err == nil {
		l, err = scanLeased(s.write.QueryRowContext(ctx, `UPDATE leases SET due_at = $3 WHERE id = $1 AND due_at <= $2 RETURNING `+leasedColumns, id, now, until.UnixMilli()))
	}
	return l, wrap(err, "take a lease that is due")
}

// WarnOfLease tells the team once for each end, and puts the lease off until that end.
func (s *Store) WarnOfLease(ctx context.Context, l request.Lease, notice request.Notice) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		first, err := collect(ctx, tx, scanOne[int], `UPDATE leases SET warned_for = $2 WHERE id = $1 AND ends_at = $2 AND warned_for <> $2 RETURNING 1`, l.ID, l.Until.UnixMilli())
		if err == nil && len(first) > 0 {
			err = s.tellOwners(ctx, tx, &notice)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE leases SET due_at = $2 WHERE id = $1 AND ends_at = $2`, l.ID, l.Until.UnixMilli())
		}
		return err
	}), "warn of lease %s", l.ID)
}

// DropLease ends a lease that has nothing to take back.
func (s *Store) DropLease(ctx context.Context, id request.ID) error {
	_, err := s.write.ExecContext(ctx, `DELETE FROM leases WHERE id = $1`, id)
	return wrap(err, "drop lease %s", id)
}

// saveLeases leaves the resource with exactly these leases, and wakes a worker if one is due already.
func (s *Store) saveLeases(ctx context.Context, tx *sql.Tx, id request.ResourceID, leases []request.Lease) error {
	var kept []request.ID
	for _, l := range leases {
		kept = append(kept, l.ID)
		_, err := tx.ExecContext(ctx, `
			INSERT INTO leases (id, resource_id, facts, ends_at, due_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (id) DO UPDATE SET facts = excluded.facts, ends_at = excluded.ends_at, due_at = excluded.due_at`,
			l.ID, id.String(), document{l}, l.Until.UnixMilli(), l.WarnAt().UnixMilli())
		if err != nil {
			return err
		}
	}
	var c conditions
	c.add("resource_id = " + c.bind(id.String()))
	c.add("NOT " + among(&c, "id", kept))
	if _, err := tx.ExecContext(ctx, "DELETE FROM leases"+c.where(), c.args...); err != nil { //nolint:gosec // The values are arguments.
		return err
	}
	due := func(l request.Lease) bool { return !l.WarnAt().After(s.now()) }
	if !slices.ContainsFunc(leases, due) {
		return nil
	}
	return s.wakeChore(ctx, tx, choreJob{Chore: Leases}, anyEnvironment)
}

// checkExpired closes the gap in which an extension lands while the lease's end is being asked for.
func checkExpired(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	_, err := scanOne[int](tx.QueryRowContext(ctx, `SELECT 1 FROM leases WHERE id = $1 AND ends_at <= $2`, r.Source.Expiry, r.Asked.At.UnixMilli()))
	return err
}

// followExpiry does what an event of a request to end a lease means for that lease.
func (s *Store) followExpiry(ctx context.Context, tx *sql.Tx, r *request.Request, event request.Event) error {
	if event.Kind == request.EventRejected && r.Closed != nil {
		if _, err := tx.ExecContext(ctx, `DELETE FROM leases WHERE id = $1`, r.Source.Expiry); err != nil {
			return err
		}
	}
	return s.tellOwners(ctx, tx, r.LeaseNotice(event))
}
