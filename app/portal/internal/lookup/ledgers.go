package lookup

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Ledgers works out those capacities of an environment. It reads nothing if there are none.
func Ledgers(
	ctx context.Context, db *store.Store, main *platform.Snapshot, environment string, capacities []*settings.Capacity,
) ([]platform.Ledger, error) {
	inUse, err := db.CapacityUsage(ctx, environment, settings.CountedKinds(capacities...))
	if err != nil {
		return nil, fmt.Errorf("read the capacity in use: %w", err)
	}
	return main.Ledgers(environment, capacities, inUse), nil
}
