package server

import (
	"context"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/infra/metrics"
)

// sharedPools returns the totals that all teams share, for the metrics.
func (p *parts) sharedPools(ctx context.Context) ([]metrics.Pool, error) {
	main, err := p.source.Main()
	if err != nil {
		return nil, nil //nolint:nilerr // /readyz reports a repo that cannot be read. The other gauges go on.
	}
	var pools []metrics.Pool
	for _, environment := range main.Catalog.Environments {
		capacities := environment.AllCapacities()
		inUse, err := p.Store.CapacityUsage(ctx, environment.Name, settings.CountedKinds(capacities...))
		if err != nil {
			return nil, err
		}
		for _, ledger := range main.Ledgers(environment.Name, capacities, inUse) {
			for _, pool := range ledger.Pools() {
				pools = append(pools, metrics.Pool{
					Environment: pool.Environment, Target: pool.Target, Capacity: pool.Name, Group: pool.Group,
					Limit: pool.Size, Allocated: pool.Held, Requested: pool.Pending, Free: pool.Free(),
				})
			}
		}
	}
	return pools, nil
}
