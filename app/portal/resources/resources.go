// Package resources shows people what exists: each resource with its values, outputs, status and history, and what
// teams have been given in all. It changes no resource; package requests does that.
package resources

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Service reads resources. Each exported method returns only what the actor may see.
type Service struct {
	store  *store.Store
	source *platform.Source
	keys   *keys.Ring
}

// New returns the service.
func New(db *store.Store, source *platform.Source, ring *keys.Ring) *Service {
	return &Service{store: db, source: source, keys: ring}
}

// Resource is a resource with what its kind says about it.
type Resource struct {
	request.Resource
	// Status is filled in on its own page and in lists, but not on a team's.
	Status
	Kind *catalog.Kind
	// Target is nil for a resource that is in none. One that sutler.hcl no longer has is only a name.
	Target *settings.Target
	// Values are the applied ones, as far as requesters may see them, with defaults filled in.
	Values map[string]json.RawMessage
	Rows   []valuediff.Row
	// UsageHTML is safe to put in a page.
	UsageHTML string
	// UsageProblem says why there is no UsageHTML although the module has a template.
	UsageProblem string
}

func newResource(main *platform.Snapshot, stored request.Resource) Resource {
	target, err := main.Catalog.TargetOf(stored.ID, stored.Slot.Target)
	if err != nil {
		target = &settings.Target{Name: stored.Slot.Target}
	}
	return Resource{Resource: stored, Kind: lookup.Kind(main, stored.ID), Target: target}
}

// TargetName names the target that the resource is in, or is "".
func (r Resource) TargetName() string {
	if r.Target == nil {
		return ""
	}
	return r.Target.Name
}

// Place names the resource's environment, with its target if it has one.
func (r Resource) Place() string {
	if r.Target == nil {
		return r.ID.Environment
	}
	return r.ID.Environment + " (" + r.Target.Name + ")"
}

// List returns a page of resources with their status, in the order of their IDs.
func (s *Service) List(ctx context.Context, a access.Actor, search listing.Search, page int) (listing.Paged[Resource], error) {
	search, err := listing.Clean(s.source, a, search)
	if err != nil {
		return listing.Paged[Resource]{}, err
	}
	return s.page(ctx, a, store.ResourceFilter{Scope: listing.Scope(a), Search: search, Limit: listing.PageSize}, page)
}

// OfOwnTeams returns the first few resources of the actor's own teams, and counts them all.
func (s *Service) OfOwnTeams(ctx context.Context, a access.Actor) (listing.Paged[Resource], error) {
	return s.page(ctx, a, store.ResourceFilter{Scope: store.Scope{Teams: a.Teams}, Limit: listing.SummarySize}, 1)
}

func (s *Service) page(ctx context.Context, a access.Actor, filter store.ResourceFilter, page int) (listing.Paged[Resource], error) {
	main, err := s.source.Main()
	if err != nil {
		return listing.Paged[Resource]{}, err
	}
	total, err := s.store.CountResources(ctx, filter)
	if err != nil {
		return listing.Paged[Resource]{}, fmt.Errorf("count the resources: %w", err)
	}
	paging := listing.Nearest(page, total)
	filter.Skip = paging.Skipped()
	items, err := s.withStatus(ctx, a, main, filter)
	return listing.Paged[Resource]{Paging: paging, Items: items}, err
}

// withStatus returns the resources that the filter selects, each with its kind and its status.
func (s *Service) withStatus(
	ctx context.Context, a access.Actor, main *platform.Snapshot, filter store.ResourceFilter,
) ([]Resource, error) {
	stored, err := s.store.AllChecked(ctx, filter)
	if err != nil {
		return nil, fmt.Errorf("list the resources: %w", err)
	}
	queued, err := s.store.Queued(ctx, listing.ScanLimit)
	if err != nil {
		return nil, fmt.Errorf("list the requests in the lanes: %w", err)
	}
	open := map[request.ResourceID]*request.Request{}
	for i, r := range queued {
		open[r.Resource] = &queued[i]
	}
	var list []Resource
	for _, c := range stored {
		c.Resource = main.Locate(c.Resource)
		resource := newResource(main, c.Resource)
		resource.Status = StatusOf(a, main, s.keys, c, open[c.ID])
		list = append(list, resource)
	}
	return list, nil
}
