package portal

import (
	"context"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Listing says which requests to list. Zero fields other than Limit select everything that the actor may see.
type Listing struct {
	Search
	// Phase is a phase, or Open.
	Phase string
	// Mine keeps those that the actor asked for.
	Mine  bool
	After request.ID
	Limit int
}

// Open stands for every phase of a request that is not closed.
const Open = "open"

// Page is a stretch of a listing, newest first.
type Page struct {
	Requests []request.Request
	// Next is the Listing.After that continues it, or "" at the end.
	Next request.ID
}

// Requests lists requests.
func (p *Portal) Requests(ctx context.Context, a access.Actor, l Listing) (page Page, err error) {
	filter := store.RequestFilter{Scope: scope(a), After: l.After, Limit: l.Limit + 1}
	if filter.Search, err = p.checkSearch(a, l.Search); err != nil {
		return page, err
	}
	switch phase := request.Phase(strings.NewReplacer(" ", "_", "-", "_").Replace(request.CleanName(l.Phase))); {
	case phase == Open:
		filter.OnlyOpen = true
	case slices.Contains(request.Phases, phase):
		filter.Phases = []request.Phase{phase}
	case phase != "":
		return page, fault.InvalidField("phase", "Choose %s, or one of %v.", Open, request.Phases)
	}
	if l.Mine {
		filter.AskedBy = a.ID
	}
	if l.After != "" {
		if _, err := p.load(ctx, a, access.See, l.After); err != nil {
			return page, err
		}
	}
	list, err := p.Store.Requests(ctx, filter)
	if len(list) > l.Limit {
		return Page{Requests: list[:l.Limit], Next: list[l.Limit-1].ID}, err
	}
	return Page{Requests: list}, err
}

// Resources lists one page of resources, in the order of their IDs.
func (p *Portal) Resources(ctx context.Context, a access.Actor, s Search, page int) (Paged[Resource], error) {
	main, err := p.Source.Main()
	if err == nil {
		s, err = p.checkSearch(a, s)
	}
	if err != nil {
		return Paged[Resource]{}, err
	}
	filter := store.ResourceFilter{Scope: scope(a), Search: s, Limit: PageSize}
	total, err := p.Store.CountResources(ctx, filter)
	if err != nil {
		return Paged[Resource]{}, err
	}
	list := Paged[Resource]{Paging: paging(page, total)}
	filter.Skip = list.Skipped()
	list.Items, err = p.withStatus(ctx, a, main, filter)
	return list, err
}
