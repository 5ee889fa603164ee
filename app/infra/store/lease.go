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

func scanLeased(row scanner) (Leased, error) {
	var l Leased
	var resource string
	err := row.Scan(document{&l.Lease}, &resource)
	if err != nil {
		return Leased{}, err
	}
	l.Resource, err = request.ParseResourceID(resource)
	return l, err
}

// Leases lists a resource's leases, the one that ends soonest first.
func (s *Store) Leases(ctx context.Context, id request.ResourceID) ([]request.Lease, error) {
	list, err := collect(ctx, s.read, scanJSON[request.Lease], `SELECT facts FROM leases WHERE resource_id = $1 ORDER BY ends_at, id`,
		id.String())
	return list, wrap(err, "list the leases of %s", id)
}

// LeasesIn lists the leases within a scope, the one that ends soonest first.
func (s *Store) LeasesIn(ctx context.Context, scope Scope) ([]Leased, error) {
	var c conditions
	c.add(scope.condition(&c, "resource_id"))
	query := "SELECT " + leasedColumns + " FROM leases JOIN resources ON resources.id = resource_id" + c.where()
	list, err := collect(ctx, s.read, scanLeased, query+" ORDER BY ends_at, leases.id", c.args...)
	return list, wrap(err, "list leases")
}

// TakeLease returns a lease that is due for its warning or its end, or ErrNotFound. It is next due at until, so only one node takes it.
func (s *Store) TakeLease(ctx context.Context, until time.Time) (Leased, error) {
	const operation = "take a lease that is due"
	now := s.now().UnixMilli()
	id, err := scanOne[string](s.read.QueryRowContext(ctx, `SELECT id FROM leases WHERE due_at <= $1 ORDER BY due_at, ends_at LIMIT 1`, now))
	if err != nil {
		return Leased{}, wrap(err, operation)
	}
	l, err := scanLeased(s.write.QueryRowContext(ctx, `
		UPDATE leases SET due_at = $3 WHERE id = $1 AND due_at <= $2 RETURNING `+leasedColumns, id, now, until.UnixMilli()))
	return l, wrap(err, operation)
}

// WarnOfLease notifies the team that a lease ends soon, once for each end that it is given. The lease is next due at that end.
func (s *Store) WarnOfLease(ctx context.Context, l request.Lease, notice request.Notice) error {
	end := l.Until.UnixMilli()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		first, err := execChanged(ctx, tx, `UPDATE leases SET warned_for = $2 WHERE id = $1 AND ends_at = $2 AND warned_for <> $2`, l.ID, end)
		if err != nil {
			return err
		}
		if first {
			if err := s.notifyOwners(ctx, tx, &notice); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `UPDATE leases SET due_at = $2 WHERE id = $1 AND ends_at = $2`, l.ID, end)
		return err
	}), "warn of lease %s", l.ID)
}

// WarnOfKeptLease notifies the team that a lease is over and cannot be ended, once for each end that it is given.
func (s *Store) WarnOfKeptLease(ctx context.Context, l request.Lease, notice request.Notice) error {
	end := l.Until.UnixMilli()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		// The negative of the end tells this warning from that of WarnOfLease.
		first, err := execChanged(ctx, tx, `UPDATE leases SET warned_for = $3 WHERE id = $1 AND ends_at = $2 AND warned_for <> $3`,
			l.ID, end, -end)
		if err != nil || !first {
			return err
		}
		return s.notifyOwners(ctx, tx, &notice)
	}), "warn that lease %s cannot end", l.ID)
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

// checkExpired fails with no rows unless the lease that r ends is over. An extension may have landed while r was being drafted.
func checkExpired(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	_, err := scanOne[int](tx.QueryRowContext(ctx, `SELECT 1 FROM leases WHERE id = $1 AND ends_at <= $2`,
		r.Source.Expiry, r.Asked.At.UnixMilli()))
	return err
}

// followExpiry handles an event of a request that ends a lease. If the request is rejected, the lease is dropped and the grant stays.
// The team is notified where the event calls for it.
func (s *Store) followExpiry(ctx context.Context, tx *sql.Tx, r *request.Request, event request.Event) error {
	if event.Kind == request.EventRejected && r.Closed != nil {
		if _, err := tx.ExecContext(ctx, `DELETE FROM leases WHERE id = $1`, r.Source.Expiry); err != nil {
			return err
		}
	}
	return s.notifyOwners(ctx, tx, r.Wording().LeaseNotice(event))
}
