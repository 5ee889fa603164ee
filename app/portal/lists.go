package portal

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// Listing says which requests to list. Zero fields select everything that the actor may see.
type Listing struct {
	Team     string
	Phases   []request.Phase
	OnlyOpen bool
	After    request.ID
	Limit    int
}

// Page is a stretch of a listing, newest first.
type Page struct {
	Requests []request.Request
	// Next is the Listing.After that continues it, or "" at the end.
	Next request.ID
}

// Requests lists requests.
func (p *Portal) Requests(ctx context.Context, a access.Actor, l Listing) (Page, error) {
	filter := store.RequestFilter{Scope: scope(a), Team: l.Team, Phases: l.Phases, OnlyOpen: l.OnlyOpen, After: l.After, Limit: l.Limit + 1}
	if l.Team != "" {
		if err := p.checkTeam(a, l.Team); err != nil {
			return Page{}, err
		}
	}
	if l.After != "" {
		if _, err := p.load(ctx, a, access.See, l.After); err != nil {
			return Page{}, err
		}
	}
	list, err := p.Store.Requests(ctx, filter)
	if len(list) > l.Limit {
		return Page{Requests: list[:l.Limit], Next: list[l.Limit-1].ID}, err
	}
	return Page{Requests: list}, err
}

// inboxLimit bounds the open requests that the inbox sorts through. It takes the oldest.
const inboxLimit = 500

// Inbox is a reviewer's work, oldest first.
type Inbox struct {
	// Yours are those that the reviewer can approve or apply now.
	Yours []request.Request
	// Stuck are held, failed or interrupted.
	Stuck []request.Request
	// Others wait for a different reviewer.
	Others []request.Request
}

// Inbox sorts the open requests by whose turn it is.
func (p *Portal) Inbox(ctx context.Context, a access.Actor) (Inbox, error) {
	if !a.Platform() {
		return Inbox{}, fault.Forbidden("The review inbox is for platform reviewers. Your team's requests are under Requests.")
	}
	stuck := []request.Phase{request.Held, request.Failed, request.Interrupted}
	list, err := p.Store.Requests(ctx, store.RequestFilter{
		Scope: store.Scope{All: a.Oversees(), Areas: a.Reviews}, Phases: append([]request.Phase{request.InReview, request.Approved}, stuck...), OldestFirst: true, Limit: inboxLimit,
	})
	var inbox Inbox
	for _, r := range list {
		switch can := p.abilities(a, &r); {
		case can.Approve || can.Apply:
			inbox.Yours = append(inbox.Yours, r)
		case slices.Contains(stuck, r.Phase()):
			inbox.Stuck = append(inbox.Stuck, r)
		case r.Phase() == request.InReview || r.CanOrderApply() == nil:
			inbox.Others = append(inbox.Others, r)
		}
	}
	return inbox, err
}
