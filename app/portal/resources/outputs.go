package resources

import (
	"context"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Outputs returns a resource's published outputs, as a file in the named format.
func (s *Service) Outputs(ctx context.Context, a access.Actor, id request.ResourceID, formatName string) (endpoints.File, error) {
	resource, err := lookup.Resource(ctx, s.store, a, id)
	if err != nil {
		return endpoints.File{}, err
	}
	format, err := endpoints.ParseFormat(formatName)
	if err != nil {
		return endpoints.File{}, err
	}
	return format.One(resource)
}

// Endpoints returns the outputs of every resource that matches, as one file. The search has to name a team.
func (s *Service) Endpoints(ctx context.Context, a access.Actor, search listing.Search, formatName string) (endpoints.File, error) {
	search, err := listing.CleanForTeam(s.source, a, search)
	if err != nil {
		return endpoints.File{}, err
	}
	format, err := endpoints.ParseFormat(formatName)
	if err != nil {
		return endpoints.File{}, err
	}
	list, err := s.store.Resources(ctx, store.ResourceFilter{Scope: listing.Scope(a), Search: search})
	if err != nil {
		return endpoints.File{}, fmt.Errorf("list the resources of team %s: %w", search.Team, err)
	}
	if len(list) == 0 {
		if err := listing.CheckSpelling(s.source, search); err != nil {
			return endpoints.File{}, err
		}
	}
	return format.Team(search.Team, list)
}

// pageNotesLimit is for all the usage notes of one page, so that 50 costly templates do not add up.
const pageNotesLimit = 5 * time.Second

var errPageNotes = fmt.Errorf("the notes on this page take longer than %s together", pageNotesLimit)

// WithUsage returns a page of resources with their values and usage notes, and without their status.
func (s *Service) WithUsage(ctx context.Context, a access.Actor, search listing.Search, page int) (listing.Paged[Resource], error) {
	main, err := s.source.Main()
	if err != nil {
		return listing.Paged[Resource]{}, err
	}
	list, err := s.List(ctx, a, search, page)
	if err != nil {
		return listing.Paged[Resource]{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pageNotesLimit, errPageNotes)
	defer cancel()
	for i, resource := range list.Items {
		list.Items[i] = describe(ctx, a, main, resource.Resource)
	}
	return list, nil
}
