package resources

import (
	"context"
	"fmt"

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
	Leases           []store.Leased
	// Spending has the team that spends most first. It is empty without prices.
	Spending []Spending
}

// Ledger returns the capacities, leases and costs of the teams that the actor knows.
func (s *Service) Ledger(ctx context.Context, a access.Actor) (Ledger, error) {
	main, err := s.source.Main()
	if err != nil {
		return Ledger{}, err
	}
	var ledger Ledger
	facets := offers.FacetsOf(a, main.Catalog)
	for _, environment := range facets.Environments {
		for _, kind := range facets.Kinds {
			id := request.ResourceID{Environment: environment, Kind: kind}
			pools, err := s.pools(ctx, main, id, facets.Teams)
			if err != nil {
				return Ledger{}, err
			}
			ledger.addPools(a, id, pools)
		}
	}
	ledger.Leases, err = s.store.LeasesIn(ctx, listing.Scope(a))
	if err != nil {
		return Ledger{}, fmt.Errorf("list the leases: %w", err)
	}
	ledger.Spending, err = s.Spending(ctx, a, "")
	if err != nil {
		return Ledger{}, err
	}
	return ledger, nil
}

// pools returns the pools of id's kind in id's environment: those of the whole environment, and those of the teams.
func (s *Service) pools(ctx context.Context, main *platform.Snapshot, id request.ResourceID, teams []string) ([]platform.Pool, error) {
	if len(main.Capacities(id)) == 0 {
		return nil, nil
	}
	inUse, err := s.store.CapacityUsage(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read the capacity in use: %w", err)
	}
	var pools []platform.Pool
	for _, ledger := range main.Ledgers(id, inUse) {
		pools = append(pools, ledger.Pools(teams...)...)
	}
	return pools, nil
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
