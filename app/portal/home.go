package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// homeLimit bounds each list of the home page, which links to the whole.
const homeLimit = 8

// Home is the start page.
type Home struct {
	Offer
	// Waiting holds the open requests of the actor's teams, by whose turn it is, the oldest first.
	Waiting map[request.Turn][]request.Request
	// MoreWaiting is true if some of them did not fit.
	MoreWaiting bool
	// Owned are the first of the OwnedTotal resources of the actor's teams.
	Owned      []Resource
	OwnedTotal int
	// Reviews are the first of the ReviewsTotal requests that the actor can approve or apply now.
	Reviews      []request.Request
	ReviewsTotal int
	// Freezes are those that hold now, if the actor reviews.
	Freezes []store.Freeze
}

// Home returns the start page.
func (p *Portal) Home(ctx context.Context, a access.Actor) (h Home, err error) {
	main, err := p.Source.Main()
	if err == nil {
		h.Offer, err = p.Offer(a)
	}
	if err == nil && len(a.Reviews) > 0 {
		var inbox Inbox
		inbox, err = p.Inbox(ctx, a, InboxQuery{})
		h.Reviews, h.ReviewsTotal = inbox.Items[:min(len(inbox.Items), homeLimit)], inbox.Total
		h.Freezes = inbox.Freezes
	}
	if err != nil || len(a.Teams) == 0 {
		return h, err
	}
	own := store.ResourceFilter{Scope: store.Scope{Teams: a.Teams}, Limit: homeLimit}
	if h.OwnedTotal, err = p.Store.CountResources(ctx, own); err != nil {
		return h, err
	}
	if h.Owned, err = p.withStatus(ctx, a, main, own); err != nil {
		return h, err
	}
	const sorted = 200
	open, err := p.Store.Requests(ctx, store.RequestFilter{Scope: own.Scope, OnlyOpen: true, OldestFirst: true, Limit: sorted})
	h.Waiting = map[request.Turn][]request.Request{}
	for _, r := range open {
		if turn := r.Turn(); len(h.Waiting[turn]) < homeLimit {
			h.Waiting[turn] = append(h.Waiting[turn], r)
		} else {
			h.MoreWaiting = true
		}
	}
	return h, err
}
