package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
)

// NewBundleRequest is a request for a bundle that has yet to be stored.
type NewBundleRequest struct {
	bundle.Request
	Once Idempotency
	// Admissions has those of each member. A member is admitted with the earlier ones counted.
	Admissions map[request.ID][]Admission
	// Ends is "" or a batch that has to end first, by the change End, in the same transaction. A member of that batch can be a
	// member of the new one too. End must do no I/O.
	Ends request.BatchID
	End  func(*batch.Group) error
}

// MemberError says which member of a new batch could not be stored.
type MemberError struct {
	Request request.ID
	Err     error
}

func (e *MemberError) Error() string { return fmt.Sprintf("request %s: %v", e.Request, e.Err) }

// Unwrap returns why.
func (e *MemberError) Unwrap() error { return e.Err }

// CreateBundleRequest stores a batch with its members, and so reserves the names and the capacity of all of them or of none.
func (s *Store) CreateBundleRequest(ctx context.Context, n NewBundleRequest) error {
	var written []savedRequest
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		if n.Ends != "" {
			written, err = s.changeBatch(ctx, tx, n.Ends, n.End)
			if err != nil {
				return err
			}
		}
		if err := insertBundleRequest(ctx, tx, n); err != nil {
			return err
		}
		if err := lockForMembers(ctx, tx, n); err != nil {
			return err
		}
		for _, member := range n.Members {
			if member.Version > 0 { // It is stored already, and End has moved it here.
				continue
			}
			saved, err := s.insert(ctx, tx, *member, Idempotency{}, n.Admissions[member.ID])
			if err != nil {
				return &MemberError{Request: member.ID, Err: err}
			}
			written = append(written, saved)
		}
		return nil
	})
	if err != nil {
		return wrap(err, "create a request for a bundle")
	}
	s.announce(ctx, written...)
	return nil
}

// lockForMembers takes the locks that the members need, in the order in which every new request takes them.
func lockForMembers(ctx context.Context, tx *sql.Tx, n NewBundleRequest) error {
	byKind := func(a, b *request.Request) int { return strings.Compare(a.Resource.Kind, b.Resource.Kind) }
	for _, member := range slices.SortedFunc(slices.Values(n.Members), byKind) {
		if err := lockAddresses(ctx, tx, member); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(n.Members, func(r *request.Request) bool { return len(n.Admissions[r.ID]) > 0 }) {
		return nil
	}
	return lockLedger(ctx, tx, n.Bundle.ID.Environment)
}

func insertBundleRequest(ctx context.Context, tx *sql.Tx, n NewBundleRequest) error {
	if _, err := tx.ExecContext(ctx, `INSERT INTO batches (id, facts) VALUES ($1, $2)`, n.ID, document{n.Batch}); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO bundle_requests (id, address, team, created_at, idempotency_key, idempotency_digest, facts)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6, $7)`,
		n.ID, n.Bundle.ID.String(), n.Bundle.ID.Team, n.Asked.At.UnixMilli(), n.Once.Key, n.Once.Digest, document{n.Details})
	if isDuplicate(err) {
		return ErrDuplicate
	}
	return err
}

const selectBundleRequests = `SELECT batches.facts, bundle_requests.facts FROM bundle_requests JOIN batches USING (id)`

// bundleRequests reads the requests that a query's clauses select, with their members.
func (s *Store) bundleRequests(ctx context.Context, clauses string, args ...any) ([]*bundle.Request, error) {
	// Both reads have to see the same moment: an undo changes a batch and its members together.
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	list, err := collect(ctx, snapshot.tx, func(row scanner) (*bundle.Request, error) {
		q := &bundle.Request{}
		return q, row.Scan(document{&q.Batch}, document{&q.Details})
	}, selectBundleRequests+clauses, args...)
	if err != nil {
		return nil, err
	}
	for _, q := range list {
		q.Group, err = withMembers(ctx, snapshot.tx, q.Batch)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (s *Store) oneBundleRequest(ctx context.Context, clauses string, args ...any) (*bundle.Request, error) {
	list, err := s.bundleRequests(ctx, clauses, args...)
	if err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, ErrNotFound
	}
	return list[0], nil
}

// BundleRequest returns one request for a bundle.
func (s *Store) BundleRequest(ctx context.Context, id request.BatchID) (*bundle.Request, error) {
	q, err := s.oneBundleRequest(ctx, ` WHERE id = $1`, id)
	return q, wrap(err, "read request %s", id)
}

// BundleRequestByIdempotencyKey returns the ID of the request made with an idempotency key, and the digest that came with it.
func (s *Store) BundleRequestByIdempotencyKey(ctx context.Context, key string) (id request.BatchID, digest string, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT id, idempotency_digest FROM bundle_requests WHERE idempotency_key = $1`, key).Scan(&id, &digest)
	return id, digest, wrap(err, "look up an idempotency key")
}

// BundleFilter selects requests for bundles. Zero fields other than Scope and Limit select everything.
type BundleFilter struct {
	// Scope selects the requests that have a member in it.
	Scope  Scope
	Bundle request.ResourceID
	// After continues a listing from that request.
	After request.BatchID
	Limit int
}

// BundleRequests lists requests for bundles, newest first.
func (s *Store) BundleRequests(ctx context.Context, f BundleFilter) ([]*bundle.Request, error) {
	var c conditions
	if !f.Scope.whole() {
		c.add("id IN (SELECT batch_id FROM requests WHERE batch_id <> '' AND " + f.Scope.requestCondition(&c, "requests.id") + ")")
	}
	if f.Bundle != (request.ResourceID{}) {
		c.add("address = " + c.bind(f.Bundle.String()))
	}
	if f.After != "" {
		c.add("(created_at, id) < (SELECT created_at, id FROM bundle_requests WHERE id = " + c.bind(f.After) + ")")
	}
	clauses := c.where() + " ORDER BY created_at DESC, id DESC" + c.limit(f.Limit)
	list, err := s.bundleRequests(ctx, clauses, c.args...)
	return list, wrap(err, "list the requests for bundles")
}

// BundleThatMade returns the request for a bundle that made the resource. It is nil if there is none, or no such resource.
// A resource that has been transferred since belongs to no bundle.
func (s *Store) BundleThatMade(ctx context.Context, id request.ResourceID) (*bundle.Request, error) {
	batchID, err := scanOne[request.BatchID](s.read.QueryRowContext(ctx,
		`SELECT batch_id FROM resources WHERE id = $1 AND batch_id <> ''`, id.String()))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, wrap(err, "look for the bundle of %s", id)
	}
	return s.BundleRequest(ctx, batchID)
}

// StandingBundle returns what exists of a bundle now.
func (s *Store) StandingBundle(ctx context.Context, b bundle.Bundle) (bundle.Standing, error) {
	standing := bundle.Standing{
		Bundle: b, Resources: map[request.ResourceID]request.Resource{}, MadeBy: map[request.ResourceID]request.BatchID{},
	}
	_, err := collect(ctx, s.read, func(row scanner) (resource request.Resource, err error) {
		var maker bundle.Details
		var makerID request.BatchID
		err = row.Scan(document{&resource}, document{&maker}, &makerID)
		standing.Bundle = standing.With(maker.Bundle)
		standing.Resources[resource.ID], standing.MadeBy[resource.ID] = resource, makerID
		return resource, err
	}, `
		SELECT resources.facts, bundle_requests.facts, bundle_requests.id
		FROM bundle_requests JOIN resources ON resources.batch_id = bundle_requests.id
		WHERE address = $1 AND resources.batch_id <> '' ORDER BY created_at`, b.ID.String())
	standing.FollowLinks()
	return standing, wrap(err, "list the parts of %s", b.ID)
}
