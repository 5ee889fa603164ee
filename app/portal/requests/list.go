package requests

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Query says which requests to list. Zero fields other than Limit select everything that the actor may see.
type Query struct {
	listing.Search
	// Phase is a phase as typed, or AnyOpenPhase.
	Phase string
	// Mine keeps those that the actor asked for.
	Mine  bool
	After request.ID
	Limit int
}

// AnyOpenPhase stands for every phase of a request that is not closed.
const AnyOpenPhase = "open"

// List is a page of requests, newest first.
type List struct {
	Requests []request.Request
	// Next is the Query.After for the next page, or "" at the end.
	Next request.ID
}

// List returns a page of the requests that the actor may see.
func (s *Service) List(ctx context.Context, a access.Actor, q Query) (List, error) {
	search, err := listing.Clean(s.source, a, q.Search)
	if err != nil {
		return List{}, err
	}
	filter := store.RequestFilter{Scope: listing.Scope(a), Search: search, After: q.After, Limit: q.Limit + 1}
	phase := request.Phase(strings.NewReplacer(" ", "_", "-", "_").Replace(request.CleanName(q.Phase)))
	switch {
	case phase == AnyOpenPhase:
		filter.OnlyOpen = true
	case slices.Contains(request.Phases, phase):
		filter.Phases = []request.Phase{phase}
	case phase != "":
		return List{}, fault.InvalidField("phase", "Choose %s, or one of %v.", AnyOpenPhase, request.Phases)
	}
	if q.Mine {
		filter.AskedBy = a.ID
	}
	if q.After != "" {
		if _, err := s.Get(ctx, a, q.After); err != nil {
			return List{}, err
		}
	}
	found, err := s.store.Requests(ctx, filter)
	if err != nil {
		return List{}, fmt.Errorf("list the requests: %w", err)
	}
	if len(found) > q.Limit {
		return List{Requests: found[:q.Limit], Next: found[q.Limit-1].ID}, nil
	}
	return List{Requests: found}, nil
}
