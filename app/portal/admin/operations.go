package admin

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Operations is what holds applies up at this moment.
type Operations struct {
	Repo    RepoFaults
	Freezes []store.Freeze
	// Frozen are the requests in review, or approved, that a freeze keeps from being applied.
	Frozen []request.Request
	// Lanes are the requests that hold a root's lane, keep others from it, or wait for it.
	Lanes []request.Request
	// Locks are the built-in backend's.
	Locks []store.HeldLock
	Nodes []store.Node
	// Freezable are the environments and the shared roots.
	Freezable []string
}

// Operations returns the operations page.
func (s *Service) Operations(ctx context.Context, a access.Actor) (Operations, error) {
	if err := a.CheckOversight(); err != nil {
		return Operations{}, err
	}
	main, err := s.source.Main()
	if err != nil {
		return Operations{}, err
	}
	o := Operations{Repo: repoFaults(main), Freezable: freezable(main.Catalog)}
	o.Freezes, err = s.store.Freezes(ctx)
	if err != nil {
		return Operations{}, fmt.Errorf("list the freezes: %w", err)
	}
	o.Frozen, err = s.frozenRequests(ctx, o.Freezes)
	if err != nil {
		return Operations{}, fmt.Errorf("list the frozen requests: %w", err)
	}
	o.Lanes, err = s.store.Queued(ctx, listing.ScanLimit)
	if err != nil {
		return Operations{}, fmt.Errorf("list the requests in the lanes: %w", err)
	}
	o.Locks, err = s.store.StateLocks(ctx)
	if err != nil {
		return Operations{}, fmt.Errorf("list the state locks: %w", err)
	}
	nodes, err := s.store.Nodes(ctx)
	if err != nil {
		return Operations{}, fmt.Errorf("list the nodes: %w", err)
	}
	// A silent worker may have left an apply behind. A silent web node is of no interest.
	o.Nodes = slices.DeleteFunc(nodes, func(n store.Node) bool { return !n.Works && !n.Alive(s.now()) })
	return o, nil
}

func freezable(c *catalog.Catalog) []string {
	var names []string
	for _, environment := range c.Environments {
		names = append(names, environment.Name)
	}
	for _, shared := range c.SharedMaps() {
		if root := string(shared.Root()); !slices.Contains(names, root) {
			names = append(names, root)
		}
	}
	return names
}

func (s *Service) frozenRequests(ctx context.Context, freezes []store.Freeze) ([]request.Request, error) {
	if len(freezes) == 0 {
		return nil, nil
	}
	waiting, err := s.store.Requests(ctx, store.RequestFilter{
		Scope:       store.Scope{All: true},
		Phases:      []request.Phase{request.InReview, request.Approved},
		OnlyOpen:    true,
		OldestFirst: true,
		Limit:       listing.ScanLimit,
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(waiting, func(r request.Request) bool {
		return store.LongestFreeze(freezes, r.Resource.Environment, r.Root) == nil
	}), nil
}
