package resources

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Attention is a page of the resources that are not as git says, or do not work, and that have no open request.
type Attention struct {
	listing.Paged[Resource]
	// Rollouts count, on all pages, those whose module has changed and that the actor can ask to sync.
	Rollouts []Rollout
	// GoneTeams are all that have left something behind, whatever the search.
	GoneTeams []GoneTeam
}

// Rollout counts the resources of one kind in one environment.
type Rollout struct {
	Kind, Environment string
	Resources         int
}

// CanRollOut reports that the resource's module has changed, and that the actor can ask to sync it.
func (r Resource) CanRollOut(a access.Actor) bool {
	return r.Lag == platform.CodeChanged && a.Can(access.Maintain, r.ID)
}

// Attention returns a page of NeedingAttention.
func (s *Service) Attention(ctx context.Context, a access.Actor, search listing.Search, page int) (Attention, error) {
	list, err := s.NeedingAttention(ctx, a, search)
	if err != nil {
		return Attention{}, err
	}
	var rollouts []Rollout
	for _, r := range list {
		if !r.CanRollOut(a) {
			continue
		}
		i := slices.IndexFunc(rollouts, func(o Rollout) bool { return o.Kind == r.ID.Kind && o.Environment == r.ID.Environment })
		if i < 0 {
			i = len(rollouts)
			rollouts = append(rollouts, Rollout{Kind: r.ID.Kind, Environment: r.ID.Environment})
		}
		rollouts[i].Resources++
	}
	gone, err := s.GoneTeams(ctx, a)
	return Attention{Paged: listing.Paginate(list, page), Rollouts: rollouts, GoneTeams: gone}, err
}

// NeedingAttention returns the resources that are out of sync, have drifted or do not work, and have no open request.
// Files that were added by hand are among them, and so is every resource whose team is gone. They are in the order of their IDs.
func (s *Service) NeedingAttention(ctx context.Context, a access.Actor, search listing.Search) ([]Resource, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	search, err = listing.Clean(s.source, a, search)
	if err != nil {
		return nil, err
	}
	// Requests are read first, so a resource that is published meanwhile is in one of the two lists.
	busy, err := s.store.ResourcesWithOpenRequest(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the resources with open requests: %w", err)
	}
	list, err := s.withStatus(ctx, a, main, store.ResourceFilter{Scope: listing.Scope(a), Search: search})
	if err != nil {
		return nil, err
	}
	added, err := s.addedByHand(a, main, search, list)
	if err != nil {
		return nil, err
	}
	list = append(list, added...)
	slices.SortFunc(list, func(x, y Resource) int { return cmp.Compare(x.ID.String(), y.ID.String()) })
	return slices.DeleteFunc(list, func(r Resource) bool { return !r.needsAttention(busy[r.ID.String()]) }), nil
}

// needsAttention is true of a resource without a team even if it has an open request, since nobody may be following that.
func (s Status) needsAttention(hasOpenRequest bool) bool {
	if s.Gone.Team || hasOpenRequest {
		return s.Gone.Team
	}
	merelyUnchecked := s.Sync == SyncUnknown && s.Drift.Failure == nil && s.Lag == platform.NoLag
	inOrder := s.Sync == Synced || merelyUnchecked
	return !inOrder || s.Health == Unhealthy
}

// addedByHand returns the resources that match the search and have a file on main, but are not among the stored ones.
func (s *Service) addedByHand(a access.Actor, main *platform.Snapshot, search listing.Search, stored []Resource) ([]Resource, error) {
	filed, err := main.ResourcesWithFile()
	if err != nil {
		return nil, err
	}
	known := map[request.ResourceID]bool{}
	for _, r := range stored {
		known[r.ID] = true
	}
	matches := listing.Matcher(search.Text)
	var added []Resource
	for _, id := range filed {
		named := listing.Allows(search.Environment, id.Environment) && listing.Allows(search.Kind, id.Kind) &&
			listing.Allows(search.Team, id.Team)
		if !named || known[id] || !matches(id.String(), search.KindTitles[id.Kind]) || !a.Can(access.See, id) {
			continue
		}
		c := store.Checked{Resource: main.PlaceNew(id)}
		resource := newResource(main, c.Resource)
		if listing.Allows(search.Target, resource.TargetName()) {
			resource.Status = StatusOf(a, main, s.keys, c, nil)
			added = append(added, resource)
		}
	}
	return added, nil
}
