package dashboard

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Home is the start page.
type Home struct {
	offers.Offer
	// Waiting holds the open requests of the actor's teams, by what each waits for, the oldest first.
	Waiting map[request.Awaited][]request.Request
	// MoreWaiting is true if some of them did not fit.
	MoreWaiting bool
	// Owned are the first of the OwnedTotal resources of the actor's teams.
	Owned      []resources.Resource
	OwnedTotal int
	// Reviews are the first of the ReviewsTotal requests that the actor can approve or apply now.
	Reviews      []requests.Review
	ReviewsTotal int
}

// Home returns the start page.
func (s *Service) Home(ctx context.Context, a access.Actor) (Home, error) {
	offer, err := s.offers.Offer(a)
	if err != nil {
		return Home{}, err
	}
	home := Home{Offer: offer}
	if a.Approves() || slices.ContainsFunc(a.Teams, a.SpeaksFor) {
		inbox, err := s.requests.ToApprove(ctx, a)
		if err != nil {
			return Home{}, err
		}
		home.Reviews = inbox.Items[:min(len(inbox.Items), listing.SummarySize)]
		home.ReviewsTotal = inbox.Total
	}
	if len(a.Teams) == 0 {
		return home, nil
	}
	owned, err := s.resources.OfOwnTeams(ctx, a)
	if err != nil {
		return Home{}, err
	}
	home.Owned, home.OwnedTotal = owned.Items, owned.Total
	return home, s.addWaiting(ctx, a, &home)
}

// maxWaiting bounds the open requests that the start page sorts through.
const maxWaiting = 200

func (s *Service) addWaiting(ctx context.Context, a access.Actor, home *Home) error {
	filter := store.RequestFilter{Scope: store.Scope{Teams: a.Teams}, OnlyOpen: true, OldestFirst: true, Limit: maxWaiting}
	open, err := s.store.Requests(ctx, filter)
	if err != nil {
		return fmt.Errorf("list the open requests of the actor's teams: %w", err)
	}
	home.Waiting = map[request.Awaited][]request.Request{}
	for _, r := range open {
		if awaited := r.Awaits(); len(home.Waiting[awaited]) < listing.SummarySize {
			home.Waiting[awaited] = append(home.Waiting[awaited], r)
		} else {
			home.MoreWaiting = true
		}
	}
	return nil
}
