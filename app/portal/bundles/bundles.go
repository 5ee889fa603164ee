// Package bundles is what people do with bundles: ask for one, decide on it, and promote, extend or delete it as one.
//
// Each part goes through package requests, with its ordinary checks and rights. This package only puts the parts together.
package bundles

import (
	"context"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Service has the use cases. Each exported method checks the actor's rights before it reveals or changes anything.
type Service struct {
	store     *store.Store
	source    *platform.Source
	keys      *keys.Ring
	requests  *requests.Service
	resources *resources.Service
	now       func() time.Time
	recorder  auditlog.Recorder
}

// Config is what a Service is built from.
type Config struct {
	Store     *store.Store
	Source    *platform.Source
	Keys      *keys.Ring
	Requests  *requests.Service
	Resources *resources.Service
	Now       func() time.Time
}

// New returns the service.
func New(c Config) *Service {
	return &Service{
		store: c.Store, source: c.Source, keys: c.Keys, requests: c.Requests, resources: c.Resources, now: c.Now,
		recorder: auditlog.Recorder{Store: c.Store, Now: c.Now},
	}
}

// Get returns a request for a bundle to someone who may see any of its members. The caller shows them only those members.
func (s *Service) Get(ctx context.Context, a access.Actor, id request.BatchID) (*bundle.Request, error) {
	if !request.ValidName(string(id)) {
		return nil, access.ErrNotFound()
	}
	q, err := s.store.BundleRequest(ctx, id)
	if err != nil {
		return nil, lookup.NotFound(err)
	}
	if !slices.ContainsFunc(q.Members, func(r *request.Request) bool { return a.CanOn(access.See, r) }) {
		return nil, access.ErrNotFound()
	}
	return q, nil
}

// pollWait is short, because what other nodes save is seen only at its end, and a browser has few connections.
const pollWait = time.Second

// AwaitChange reports whether a page that shows that status is out of date. While Sutler is at work on a member, it waits a moment
// for that to happen.
func (s *Service) AwaitChange(ctx context.Context, a access.Actor, id request.BatchID, shown string) (changed bool, err error) {
	timeUp := time.After(pollWait)
	for again := true; again; {
		saved, stop := s.store.WatchBatch(id)
		q, err := s.Get(ctx, a, id)
		if err != nil {
			stop()
			return false, err
		}
		if q.Status() != shown || !slices.ContainsFunc(q.Open(), hasWork) {
			stop()
			return q.Status() != shown, nil
		}
		select {
		case <-saved:
		case <-ctx.Done():
			again = false
		case <-timeUp:
			again = false
		}
		stop()
	}
	return false, nil
}

func hasWork(r *request.Request) bool { return r.Next() != request.Wait }

// List is a page of requests for bundles, newest first.
type List struct {
	Requests []*bundle.Request
	// Next is what the next page comes after, or "" at the end.
	Next request.BatchID
}

// List returns a page of the requests that the actor may see. after may be "".
func (s *Service) List(ctx context.Context, a access.Actor, after request.BatchID) (List, error) {
	if after != "" {
		if _, err := s.Get(ctx, a, after); err != nil {
			return List{}, err
		}
	}
	found, err := s.store.BundleRequests(ctx, store.BundleFilter{Scope: listing.Scope(a), After: after, Limit: listing.PageSize + 1})
	if err != nil {
		return List{}, err
	}
	if len(found) > listing.PageSize {
		return List{Requests: found[:listing.PageSize], Next: found[listing.PageSize-1].ID}, nil
	}
	return List{Requests: found}, nil
}

// ThatMade returns the request for a bundle that made a resource which the actor may see, or nil.
func (s *Service) ThatMade(ctx context.Context, a access.Actor, id request.ResourceID) (*bundle.Request, error) {
	if err := a.Check(access.See, id); err != nil {
		return nil, err
	}
	return s.store.BundleThatMade(ctx, id)
}
