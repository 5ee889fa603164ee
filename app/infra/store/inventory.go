package store

import (
	"context"
	"math"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Inventory returns every resource, in the order of their IDs, and every open request, oldest first.
func (s *Store) Inventory(ctx context.Context) ([]request.Resource, []request.Request, error) {
	all := Scope{All: true}
	resources, err := s.Resources(ctx, ResourceFilter{Scope: all})
	if err != nil {
		return nil, nil, err
	}
	open, err := s.Requests(ctx, RequestFilter{Scope: all, OnlyOpen: true, OldestFirst: true, Limit: math.MaxInt32})
	return resources, open, err
}
