package requests

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// PageOptions says which part of a request's page is wanted.
type PageOptions struct {
	// Verb and Words narrow the plan, and Page is a page of what is left.
	Verb  plan.Verb
	Words string
	Page  int
	// UnrelatedPage is a page of what else the plan does.
	UnrelatedPage int
	// Polling is true for a page that updates itself, which does not count as the person having seen it.
	Polling bool
}

// RequestPage is everything on a request's page.
type RequestPage struct {
	Detail
	// Shown is a page of the plan, and Verbs counts the whole of it.
	Shown listing.Paged[plan.Change]
	Verbs map[plan.Verb]int
	// UnrelatedShown is a page of what else the plan does.
	UnrelatedShown listing.Paged[plan.Change]
	// OwnPart is true where the plan and the logs are cut down to the resource's own objects.
	OwnPart bool
	// Since is nil if there is no earlier plan to compare this one with.
	Since *Comparison
	// Logs are newest first.
	Logs []Log
	// Pools are what an open request draws on, and Leases those that its resource has already.
	Pools  []platform.Pool
	Leases []request.Lease
	// Result is the resource as it is now, if the request is done and the resource is still managed.
	Result *resources.Resource
	// ChangedSince is true if a later request has been applied to that resource.
	ChangedSince bool
	// AskAgain is true if the request ended with nothing applied, and the actor can start a new one from its values.
	AskAgain bool
}

// Queued reports that the plan has not begun, because no worker is free.
func (p RequestPage) Queued() bool {
	awaitsPlan := p.Phase() == request.Planning && p.Current.Plan == nil && p.Current.RunsEngine() && !p.Unresolved()
	running := len(p.Logs) > 0 && p.Logs[0].Result == request.Running
	return awaitsPlan && !running && p.Backoff == nil
}

// RequestPage returns a request's page, and notes that the actor has seen it.
func (s *Service) RequestPage(ctx context.Context, a access.Actor, id request.ID, options PageOptions) (RequestPage, error) {
	if err := listing.CheckLength(options.Words); err != nil {
		return RequestPage{}, err
	}
	d, err := s.Detail(ctx, a, id)
	if err != nil {
		return RequestPage{}, err
	}
	page := RequestPage{
		Detail:         d,
		Shown:          listing.Paginate(filterChanges(d.Changes, options), options.Page),
		Verbs:          map[plan.Verb]int{},
		UnrelatedShown: listing.Paginate(d.UnrelatedChanges, options.UnrelatedPage),
		OwnPart:        d.Slot.Traits().SharesRoot && !a.SeesWholeRoot(d.Resource),
	}
	for _, planned := range d.Changes {
		page.Verbs[planned.Verb]++
	}
	look, err := s.recordLook(ctx, a, &d.Request, !options.Polling)
	if err != nil {
		return RequestPage{}, err
	}
	page.Since, err = s.compare(ctx, a, &d, look)
	if err != nil {
		return RequestPage{}, err
	}
	page.Logs, err = s.latestLogs(ctx, id, !page.OwnPart)
	if err != nil {
		return RequestPage{}, err
	}
	if d.Closed != nil {
		page.AskAgain = canAskAgain(a, &d.Request)
		return page, s.addResult(ctx, a, &page)
	}
	page.Leases, err = leasesOf(ctx, s.store, page.Resource)
	if err != nil {
		return RequestPage{}, err
	}
	return page, s.addPools(ctx, a, &page)
}

func (s *Service) addResult(ctx context.Context, a access.Actor, page *RequestPage) error {
	if page.Phase() != request.Done || page.Action.Ends() {
		return nil
	}
	found, err := s.inventory.Get(ctx, a, page.Address())
	if fault.Is(err, fault.KindNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if found.Lag != platform.Added {
		page.Result, page.ChangedSince = &found.Resource, found.LastRequest != page.ID
	}
	return nil
}

func filterChanges(changes []plan.Change, options PageOptions) []plan.Change {
	matches := listing.Matcher(options.Words)
	return slices.DeleteFunc(slices.Clone(changes), func(planned plan.Change) bool {
		if options.Verb != "" && planned.Verb != options.Verb {
			return true
		}
		texts := []string{planned.Address}
		for _, attr := range planned.Attributes {
			texts = append(texts, attr.Path, attr.Before, attr.After)
		}
		return !matches(texts...)
	})
}
