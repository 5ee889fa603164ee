package resources

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/offers"
)

// Ledger is what has been given out, as far as one person may see it.
type Ledger struct {
	// Pools are those of whole environments and targets, and TeamPools those of teams that use any, or that the person is in.
	Pools, TeamPools []platform.Pool
	// Holdings say who holds what. They are ordered by environment, capacity and resource.
	Holdings []Holding
	Leases   []store.Leased
	// Spending has the team that spends most first. It is empty without prices.
	Spending []Spending
}

// Holding is what one resource holds of one capacity.
type Holding struct {
	platform.Share
	// Ends are the leases on that amount, the one that ends soonest first. What they leave is held with no end date.
	Ends []platform.ShareEnd
}

// Ledger returns the capacities, leases and costs of the teams that the actor knows.
func (s *Service) Ledger(ctx context.Context, a access.Actor) (Ledger, error) {
	ledger, err := s.capacities(ctx, a, listing.Search{})
	if err != nil {
		return Ledger{}, err
	}
	ledger.Leases, err = s.store.LeasesIn(ctx, listing.Scope(a))
	if err != nil {
		return Ledger{}, fmt.Errorf("list the leases: %w", err)
	}
	ledger.addEnds()
	ledger.Spending, err = s.Spending(ctx, a, "")
	if err != nil {
		return Ledger{}, err
	}
	return ledger, nil
}

// OverdrawnPools returns the pools that the actor may see, and of which more is held and asked for than there is.
func (s *Service) OverdrawnPools(ctx context.Context, a access.Actor) ([]platform.Pool, error) {
	ledger, err := s.capacities(ctx, a, listing.Search{})
	if err != nil {
		return nil, err
	}
	return ledger.Overdrawn(), nil
}

// Overdrawn returns the ledger's pools of which more is held and asked for than there is.
func (l *Ledger) Overdrawn() []platform.Pool {
	return slices.DeleteFunc(slices.Concat(l.Pools, l.TeamPools), func(p platform.Pool) bool { return !p.Overdrawn() })
}

// OverdrawnBy returns the overdrawn pools that a resource draws on.
func (s *Service) OverdrawnBy(ctx context.Context, a access.Actor, id request.ResourceID) ([]platform.Pool, error) {
	ledger, err := s.capacities(ctx, a, listing.Search{Environment: id.Environment, Kind: id.Kind})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ledger.Overdrawn(), func(p platform.Pool) bool {
		return !slices.ContainsFunc(ledger.Holdings, func(h Holding) bool { return h.Resource == id && p.Covers(h.Share) })
	}), nil
}

// capacities returns a ledger with only its pools and holdings, for the search's environment and kind.
func (s *Service) capacities(ctx context.Context, a access.Actor, within listing.Search) (Ledger, error) {
	main, err := s.source.Main()
	if err != nil {
		return Ledger{}, err
	}
	var ledger Ledger
	facets := offers.FacetsOf(a, main.Catalog)
	wanted := func(kind string) bool {
		return slices.Contains(facets.Kinds, kind) && listing.Allows(within.Kind, kind)
	}
	for _, name := range facets.Environments {
		if !listing.Allows(within.Environment, name) {
			continue
		}
		environment := main.Catalog.Environment(name)
		capacities := slices.DeleteFunc(environment.AllCapacities(), func(c *settings.Capacity) bool {
			return !slices.ContainsFunc(settings.CountedKinds(c), wanted)
		})
		sums, err := lookup.Ledgers(ctx, s.store, main, name, capacities)
		if err != nil {
			return Ledger{}, err
		}
		for _, sum := range sums {
			ledger.add(a, environment.Target(sum.Capacity().Target), sum, facets.Teams)
		}
	}
	return ledger, nil
}

// add adds what the actor may see of one capacity, and has a reason to. target is nil for a capacity of the whole environment.
// A team that is no longer allowed in a target goes on seeing its capacity while it has some.
func (l *Ledger) add(a access.Actor, target *settings.Target, sum platform.Ledger, teams []string) {
	mayUse := func(team string) bool { return target == nil || target.Teams.Allows(team) }
	shares := slices.DeleteFunc(sum.Shares(), func(share platform.Share) bool { return !a.Can(access.See, share.Resource) })
	if len(shares) == 0 && !a.HasPlatformRole() && !slices.ContainsFunc(a.Teams, mayUse) {
		return
	}
	for _, pool := range sum.Pools(teams...) {
		used := pool.Held+pool.Pending > 0
		switch {
		case pool.Team == "":
			l.Pools = append(l.Pools, pool)
		case seesTeamPool(a, pool) && (used || a.InTeam(pool.Team) && mayUse(pool.Team)):
			l.TeamPools = append(l.TeamPools, pool)
		}
	}
	for _, share := range shares {
		l.Holdings = append(l.Holdings, Holding{Share: share})
	}
}

// seesTeamPool reports whether the actor may see that team's resources of any kind that the pool counts.
func seesTeamPool(a access.Actor, pool platform.Pool) bool {
	return slices.ContainsFunc(pool.Counts, func(count *settings.Count) bool {
		return a.Can(access.See, request.ResourceID{Environment: pool.Environment, Team: pool.Team, Kind: count.Kind})
	})
}

// addEnds gives each holding the ledger's leases on its amount.
func (l *Ledger) addEnds() {
	leases := map[request.ResourceID][]request.Lease{}
	for _, leased := range l.Leases {
		leases[leased.Resource] = append(leases[leased.Resource], leased.Lease)
	}
	for i, h := range l.Holdings {
		l.Holdings[i].Ends = h.EndsBy(leases[h.Resource])
	}
}
