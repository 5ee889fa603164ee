package resources

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/offers"
)

// Ledger is what has been given out, as far as one person may see it.
type Ledger struct {
	// Pools are those of whole environments, and TeamPools those of teams that use any, or that the person is in.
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
	Ends []HoldingEnd
}

// HoldingEnd says when some of a Holding is given back.
type HoldingEnd struct {
	Until time.Time
	// Amount is a quantity as it was asked for, such as "4" or "16Gi". It is "" where the whole resource is leased.
	Amount string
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
	for _, environment := range facets.Environments {
		for _, kind := range facets.Kinds {
			id := request.ResourceID{Environment: environment, Kind: kind}
			wanted := listing.Allows(within.Environment, environment) && listing.Allows(within.Kind, kind)
			if !wanted || len(main.Capacities(id)) == 0 {
				continue
			}
			inUse, err := s.store.CapacityUsage(ctx, id)
			if err != nil {
				return Ledger{}, fmt.Errorf("read the capacity in use: %w", err)
			}
			for _, capacity := range main.Ledgers(id, inUse) {
				ledger.addPools(a, id, capacity.Pools(facets.Teams...))
				ledger.addHoldings(a, capacity.Shares())
			}
		}
	}
	return ledger, nil
}

// addPools adds those of a kind's pools that the actor may see, and has a reason to.
func (l *Ledger) addPools(a access.Actor, id request.ResourceID, pools []platform.Pool) {
	for _, pool := range pools {
		if pool.Team == "" {
			l.Pools = append(l.Pools, pool)
			continue
		}
		id.Team = pool.Team
		used := pool.Held+pool.Pending > 0
		if a.Can(access.See, id) && (used || a.InTeam(pool.Team)) {
			l.TeamPools = append(l.TeamPools, pool)
		}
	}
}

func (l *Ledger) addHoldings(a access.Actor, shares []platform.Share) {
	for _, share := range shares {
		if a.Can(access.See, share.Resource) {
			l.Holdings = append(l.Holdings, Holding{Share: share})
		}
	}
}

// addEnds gives each holding the ledger's leases on its amount.
func (l *Ledger) addEnds() {
	leases := map[request.ResourceID][]request.Lease{}
	for _, leased := range l.Leases {
		leases[leased.Resource] = append(leases[leased.Resource], leased.Lease)
	}
	for i, h := range l.Holdings {
		if h.Part.Held > 0 {
			l.Holdings[i].Ends = endsOf(leases[h.Resource], h.Part.Field)
		}
	}
}

// endsOf says when the leases take back some of a field, or the whole resource.
func endsOf(leases []request.Lease, field string) []HoldingEnd {
	var ends []HoldingEnd
	for _, lease := range leases {
		if lease.Whole() {
			ends = append(ends, HoldingEnd{Until: lease.Until})
		}
		for _, raise := range lease.Raises {
			if raise.Field == field {
				ends = append(ends, HoldingEnd{Until: lease.Until, Amount: raise.By})
			}
		}
	}
	return ends
}
