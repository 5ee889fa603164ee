package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Tray is a part of the inbox.
type Tray string

// The trays.
const (
	// Yours holds what the reviewer can approve or apply now.
	Yours Tray = ""
	// Others holds what waits for another reviewer, or for a team to make changes.
	Others Tray = "others"
	// Stuck holds what a fault has stopped.
	Stuck Tray = "stuck"
)

// InboxQuery says what to show of the inbox.
type InboxQuery struct {
	Search
	Tray Tray
	// ByAge leaves risk out of the order.
	ByAge bool
	Page  int
}

// Inbox is a page of one tray.
type Inbox struct {
	Paged[request.Request]
	Counts map[Tray]int
	// Overflows is true if more requests match than InboxLimit, of which the oldest were sorted.
	Overflows bool
	// Freezes are those that hold now.
	Freezes []store.Freeze
}

// InboxLimit bounds the open requests that the inbox sorts through.
const InboxLimit = 1000

var stopped = []request.Phase{request.Held, request.Failed, request.Interrupted}

// Inbox sorts the open requests by whose turn it is, and a tray by risk and then by how long each has waited.
func (p *Portal) Inbox(ctx context.Context, a access.Actor, q InboxQuery) (Inbox, error) {
	if !a.Platform() {
		return Inbox{}, fault.Forbidden("The review inbox is for platform reviewers. Your team's requests are under Requests.")
	}
	search, err := p.checkSearch(a, q.Search)
	if err != nil {
		return Inbox{}, err
	}
	list, err := p.Store.SharedRequests(ctx, store.RequestFilter{
		Scope: store.Scope{All: a.Oversees(), Areas: a.Reviews}, Search: search,
		Phases: append([]request.Phase{request.InReview, request.Approved}, stopped...), OnlyOpen: true, OldestFirst: true, Limit: InboxLimit + 1,
	})
	if err != nil {
		return Inbox{}, err
	}
	freezes, err := p.Store.Freezes(ctx)
	if err != nil {
		return Inbox{}, err
	}
	inbox := Inbox{Counts: map[Tray]int{}, Overflows: len(list) > InboxLimit, Freezes: freezes}
	list = slices.DeleteFunc(list[:min(len(list), InboxLimit)], func(r *request.Request) bool {
		if r.Turn() == request.SutlersTurn {
			return true
		}
		tray := trayOf(a, r)
		inbox.Counts[tray]++
		return tray != q.Tray
	})
	slices.SortStableFunc(list, func(x, y *request.Request) int {
		age := x.WaitingSince().Compare(y.WaitingSince())
		if q.ByAge || x.Current.Plan == nil || y.Current.Plan == nil || q.Tray == Stuck {
			return age
		}
		// Among plans of one risk, an environment that demands more approvals has more to lose.
		xp, yp := x.Current.Plan, y.Current.Plan
		return cmp.Or(cmp.Compare(yp.Risk(), xp.Risk()), cmp.Compare(yp.Rules.Approvals, xp.Rules.Approvals), age)
	})
	shown := paged(list, q.Page)
	inbox.Paging, inbox.Items = shown.Paging, store.Copies(shown.Items)
	return inbox, nil
}

func trayOf(a access.Actor, r *request.Request) Tray {
	switch {
	case consents(a, r).Consent():
		return Yours
	case r.Turn() == request.ReviewersTurn || r.HeldFor(request.HoldChangesRequested):
		return Others
	}
	return Stuck
}
