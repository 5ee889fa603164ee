package requests

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// MaxRollout is the most requests that one call to SyncAll opens.
const MaxRollout = 200

// SyncAll opens a sync request for each root that matches and whose module has changed. It returns those requests, and a
// line for each resource that was refused.
func (s *Service) SyncAll(
	ctx context.Context, a access.Actor, search listing.Search,
) (opened []request.Request, refused []string, err error) {
	kind := request.CleanName(search.Kind)
	if kind == "" {
		return nil, nil, fault.InvalidField("kind", "Name the kind whose module has changed.")
	}
	candidates, err := s.inventory.NeedingAttention(ctx, a, search)
	if err != nil {
		return nil, nil, err
	}
	if len(candidates) == 0 {
		return nil, nil, listing.CheckSpelling(s.source, search)
	}
	syncing, err := s.rootsBeingSynced(ctx, kind)
	if err != nil {
		return nil, nil, err
	}
	for _, resource := range candidates {
		if !resource.CanRollOut(a) || syncing[resource.Root] || len(opened) == MaxRollout {
			continue
		}
		sub := Submission{Action: request.Sync, Resource: resource.ID, Answers: forms.Typed{}, Reason: "Apply the changed module."}
		r, err := s.Submit(ctx, a, sub)
		switch {
		case err == nil:
			syncing[resource.Root] = true
			opened = append(opened, r)
		case fault.Is(err, fault.KindInternal):
			return opened, refused, err
		default:
			refused = append(refused, resource.ID.String()+": "+err.Error())
		}
	}
	return opened, refused, nil
}

// rootsBeingSynced returns the roots of a kind that have an open sync request. One sync applies the module to all of its root.
func (s *Service) rootsBeingSynced(ctx context.Context, kind string) (map[request.RootID]bool, error) {
	open, err := s.store.Requests(ctx, store.RequestFilter{
		Scope: store.Scope{All: true}, Search: listing.Search{Kind: kind}, OnlyOpen: true, Limit: listing.ScanLimit,
	})
	if err != nil {
		return nil, fmt.Errorf("list the open requests for kind %s: %w", kind, err)
	}
	roots := map[request.RootID]bool{}
	for _, r := range open {
		if r.Action.Traits().AppliesGit {
			roots[r.Root] = true
		}
	}
	return roots, nil
}
