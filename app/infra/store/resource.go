package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Publication is the Effect that stores what an apply has left. It goes with the change that closes the request.
type Publication struct {
	// Resource is nil if it has gone. After a transfer, it has another ID than the request's resource.
	Resource *request.Resource
	Leases   []request.Lease
	// Neighbours are other resources of its root, to be updated.
	Neighbours []request.Resource
}

// write also makes the resource's checks due, since their last results are from before the apply.
func (p Publication) write(ctx context.Context, w *requestWrite) error {
	tx, id := w.tx, w.request.Resource
	for _, other := range p.Neighbours {
		_, err := tx.ExecContext(ctx, `UPDATE resources SET facts = $2, search = $3, drift = '{}' WHERE id = $1`,
			other.ID.String(), document{other}, searchText(other))
		if err != nil {
			return err
		}
		if err := w.store.publishLinks(ctx, tx, other.ID, other, ""); err != nil {
			return err
		}
	}
	if err := w.store.wakeLinked(ctx, tx, id); err != nil {
		return err
	}
	if p.Resource == nil {
		return deleteResource(ctx, tx, id)
	}
	if err := w.store.publishLinks(ctx, tx, id, *p.Resource, w.request.ID); err != nil {
		return err
	}
	id = w.request.Destination()
	_, err := tx.ExecContext(ctx, `
		INSERT INTO resources (id, team, facts, search) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET facts = excluded.facts, search = excluded.search, drift = '{}', health = '{}', health_due = 0`,
		id.String(), id.Team, document{p.Resource}, searchText(*p.Resource))
	if err != nil {
		return err
	}
	if id != w.request.Resource {
		if err := moveResource(ctx, tx, w.request, id); err != nil {
			return err
		}
	}
	if slot := p.Resource.Slot; slot.Traits().NamesTeam { // Only its file may have known where it was made.
		if err := keepFormerAddress(ctx, tx, slot.OriginalID(id), id); err != nil {
			return err
		}
	}
	if err := w.store.saveLeases(ctx, tx, id, p.Leases); err != nil {
		return err
	}
	if err := replaceNames(ctx, tx, id, w.request.Current.Names); err != nil {
		return err
	}
	return w.store.wakeChecks(ctx, tx, id.Environment)
}

// SetOutputs replaces the outputs of r's resource, unless that is gone or a later request has been applied to it.
func (s *Store) SetOutputs(ctx context.Context, r *request.Request, outputs []request.Output) error {
	id := r.Address().String()
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		resource, err := scanJSON[request.Resource](tx.QueryRowContext(ctx, `UPDATE resources SET id = id WHERE id = $1 RETURNING facts`, id))
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		if resource.LastRequest != r.ID {
			return nil
		}
		resource.Outputs = outputs
		_, err = tx.ExecContext(ctx, `UPDATE resources SET facts = $2, search = $3 WHERE id = $1`, id, document{resource}, searchText(resource))
		if err != nil {
			return err
		}
		return s.markStale(ctx, tx, r.Address(), outputs)
	}), "save the outputs of %s", r.Resource)
}

func deleteResource(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM resources WHERE id = $1`, id.String()); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM former_addresses WHERE resource_id = $1`, id.String()); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM links WHERE user_id = $1`, id.String()); err != nil {
		return err
	}
	return replaceNames(ctx, tx, id, nil)
}

// Resource returns one resource.
func (s *Store) Resource(ctx context.Context, id request.ResourceID) (request.Resource, error) {
	resource, err := scanJSON[request.Resource](s.read.QueryRowContext(ctx, `SELECT facts FROM resources WHERE id = $1`, id.String()))
	return resource, wrap(err, "read resource %s", id)
}

// ResourceFilter selects resources. Zero fields other than Scope select everything.
type ResourceFilter struct {
	Scope       Scope
	Search      Search
	Skip, Limit int
}

func (f ResourceFilter) conditions() (c conditions) {
	c.add(f.Scope.condition(&c, "id"))
	f.Search.narrow(&c, "id")
	return c
}

// Resources lists resources in the order of their IDs.
func (s *Store) Resources(ctx context.Context, f ResourceFilter) ([]request.Resource, error) {
	return listResources(ctx, s, f, "facts", scanJSON[request.Resource])
}

func listResources[T any](ctx context.Context, s *Store, f ResourceFilter, columns string, scan func(scanner) (T, error)) ([]T, error) {
	c := f.conditions()
	page := c.limit(cmp.Or(f.Limit, math.MaxInt32)) + " OFFSET " + c.bind(f.Skip)
	query := "SELECT " + columns + " FROM resources" + c.where() + " ORDER BY id" + page
	list, err := collect(ctx, s.read, scan, query, c.args...)
	return list, wrap(err, "list resources")
}

// CountResources counts all that match, whatever the filter's Skip and Limit.
func (s *Store) CountResources(ctx context.Context, f ResourceFilter) (int, error) {
	c := f.conditions()
	n, err := scanOne[int](s.read.QueryRowContext(ctx, "SELECT COUNT(*) FROM resources"+c.where(), c.args...))
	return n, wrap(err, "count resources")
}

// ResourcesByTeam counts each team's resources within the scope.
func (s *Store) ResourcesByTeam(ctx context.Context, scope Scope) (map[string]int, error) {
	var c conditions
	c.add(scope.condition(&c, "id"))
	counts := map[string]int{}
	_, err := collect(ctx, s.read, func(row scanner) (team string, err error) {
		var n int
		err = row.Scan(&team, &n)
		counts[team] = n
		return team, err
	}, "SELECT team, COUNT(*) FROM resources"+c.where()+" GROUP BY team", c.args...)
	return counts, wrap(err, "count resources")
}

// checkAbsent returns ErrDuplicate if the resource exists. An earlier request may have created it since the new one was checked.
func checkAbsent(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	found, err := exists(ctx, tx, `SELECT 1 FROM resources WHERE id = $1`, id.String())
	if err != nil {
		return err
	}
	if found {
		return ErrDuplicate
	}
	return nil
}
