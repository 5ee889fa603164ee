package store

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
)

func scanRequest(row scanner) (request.Request, error) {
	var r request.Request
	err := row.Scan(document{&r}, &r.Version)
	return r, err
}

// Request returns one request.
func (s *Store) Request(ctx context.Context, id request.ID) (request.Request, error) {
	r, err := scanRequest(s.read.QueryRowContext(ctx, `SELECT facts, version FROM requests WHERE id = $1`, id))
	return r, wrap(err, "read request %s", id)
}

// RequestByIdempotencyKey returns the request made with an idempotency key, and the digest that came with it.
func (s *Store) RequestByIdempotencyKey(ctx context.Context, key string) (r request.Request, digest string, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT facts, version, idempotency_digest FROM requests WHERE idempotency_key = $1`, key).
		Scan(document{&r}, &r.Version, &digest)
	return r, digest, wrap(err, "look up an idempotency key")
}

// RequestFilter selects requests. Zero fields other than Scope and Limit select everything.
type RequestFilter struct {
	Scope    Scope
	Search   Search
	AskedBy  string
	Resource request.ResourceID
	Phases   []request.Phase
	OnlyOpen bool
	// After continues a listing from that request.
	After       request.ID
	OldestFirst bool
	Limit       int
}

// Requests lists requests, newest first unless the filter says otherwise. Their slices, maps and pointers belong to a cache, and must
// not be changed.
func (s *Store) Requests(ctx context.Context, f RequestFilter) ([]request.Request, error) {
	list, err := s.CachedRequests(ctx, f)
	return Copies(list), err
}

// Copies makes shallow copies of the cache's own requests.
func Copies(shared []*request.Request) []request.Request {
	list := make([]request.Request, len(shared))
	for i, r := range shared {
		list[i] = *r
	}
	return list
}

// CachedRequests is Requests without the copies, for long lists. It returns the cache's own requests, which must not be changed.
func (s *Store) CachedRequests(ctx context.Context, f RequestFilter) ([]*request.Request, error) {
	scope, err := s.withoutIdleRoles(ctx, f.Scope)
	if err != nil {
		return nil, err
	}
	var c conditions
	c.add(scope.requestCondition(&c, "id"))
	if team := f.Search.Team; team != "" && f.OnlyOpen { // What is on its way to a team is among its open requests.
		c.add("(team = " + c.bind(Fold(team)) + " OR " + like(&c, "destination", "%/"+escapeLike(Fold(team))+"/%/%") + ")")
		f.Search.Team = ""
	}
	f.Search.narrow(&c, "resource_id")
	if f.AskedBy != "" {
		c.add("asked_by = " + c.bind(f.AskedBy))
	}
	if f.Resource != (request.ResourceID{}) {
		c.add("resource_id = " + c.bind(f.Resource.String()))
	}
	phase := "phase"
	if f.OnlyOpen {
		c.add("is_open = 1")
		phase = "phase || ''" // The index of open requests has them in order already. That of phases must not be chosen.
	}
	if len(f.Phases) > 0 {
		c.add(among(&c, phase, f.Phases))
	}
	beyond, order := "<", " ORDER BY created_at DESC, id DESC"
	if f.OldestFirst {
		beyond, order = ">", " ORDER BY created_at, id"
	}
	if f.After != "" {
		c.add("(created_at, id) " + beyond + " (SELECT created_at, id FROM requests WHERE id = " + c.bind(f.After) + ")")
	}
	rest := c.where() + order + c.limit(f.Limit)
	list, err := s.listCached(ctx, rest, c.args...)
	return list, wrap(err, "list requests")
}

// requestCacheSize is a little over the most requests that an inbox sorts through.
const requestCacheSize = 1500

// listCached lists the requests that a query's clauses select. Decoding takes most of a list's time, so each version is decoded once.
func (s *Store) listCached(ctx context.Context, clauses string, args ...any) ([]*request.Request, error) {
	type row struct {
		id      string
		version int64
	}
	rows, err := collect(ctx, s.read, func(from scanner) (r row, err error) {
		err = from.Scan(&r.id, &r.version)
		return r, err
	}, "SELECT id, version FROM requests"+clauses, args...)
	if err != nil {
		return nil, err
	}
	list := make([]*request.Request, len(rows))
	for i, row := range rows {
		cached, found := s.requestCache.Get(row.id)
		if !found || cached.Version < row.version {
			r, err := s.Request(ctx, request.ID(row.id))
			if err != nil {
				return nil, err
			}
			cached = &r
			s.requestCache.Add(row.id, cached)
		}
		list[i] = cached
	}
	return list, nil
}

// Watched lists the requests whose merge request has to be polled.
func (s *Store) Watched(ctx context.Context) ([]request.Request, error) {
	list, err := collect(ctx, s.read, scanRequest, `SELECT facts, version FROM requests WHERE watched = 1`)
	return list, wrap(err, "list watched requests")
}

// Events returns a request's timeline, oldest first.
func (s *Store) Events(ctx context.Context, id request.ID) ([]request.Event, error) {
	events, err := collect(ctx, s.read, scanJSON[request.Event], `SELECT event FROM events WHERE request_id = $1 ORDER BY seq`, id)
	return events, wrap(err, "read the timeline of %s", id)
}

// ResourcesWithOpenRequest returns the IDs of the resources that have an open request.
func (s *Store) ResourcesWithOpenRequest(ctx context.Context) (map[string]bool, error) {
	ids, err := collect(ctx, s.read, scanOne[string], `
		SELECT resource_id FROM requests WHERE is_open = 1
		UNION ALL SELECT destination FROM requests WHERE is_open = 1 AND destination <> ''`)
	busy := map[string]bool{}
	for _, id := range ids {
		busy[id] = true
	}
	return busy, wrap(err, "list the resources with an open request")
}
