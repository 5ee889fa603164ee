package requests

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// checkCapacity sets the pools that the values draw on, and an obstacle if one has too little left. While the values are
// not valid, it shows the pools as the applied values leave them.
func (vr validator) checkCapacity(ctx context.Context, v *Validation) error {
	if v.Draft.Action.Ends() {
		return nil
	}
	demand := platform.DemandOfDraft(v.Draft)
	if !v.validValues {
		demand.Values = v.Draft.Applied
	}
	pools, shortage, err := checkDemand(ctx, vr.store, v.main, demand)
	if err != nil {
		return err
	}
	if v.Targets.problem != "" { // No target is chosen, and the team may not be allowed to see the default one.
		pools = slices.DeleteFunc(pools, func(p platform.Pool) bool { return p.Target != "" })
	}
	v.Pools = pools
	if demand.Transfers() {
		v.Pools = sharedOnly(pools) // It is the giving team that asks.
	}
	if v.validValues {
		v.Refusal = shortage
	}
	return nil
}

// checkDemand returns what a demand would draw on. shortage is nil if there is enough.
func checkDemand(
	ctx context.Context, db *store.Store, main *platform.Snapshot, d platform.Demand,
) (pools []platform.Pool, shortage, err error) {
	ledgers, err := lookup.Ledgers(ctx, db, main, d.Resource.Environment, main.Capacities(d.Resource, d.Slot))
	if err != nil {
		return nil, nil, err
	}
	pools, shortage = platform.CheckCapacity(ledgers, d)
	return pools, shortage, nil
}

// capacityAdmissions returns the check that the store makes as it saves the draft, since another request may have taken
// the last of a capacity after the validation.
func (s *Service) capacityAdmissions(draft request.Draft) ([]store.Admission, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	d := platform.DemandOfDraft(draft)
	capacities := main.Capacities(d.Resource, d.Slot)
	if len(capacities) == 0 {
		return nil, nil
	}
	if err := main.ReadHistory(); err != nil {
		return nil, err
	}
	decide := func(inUse request.CapacityUsage) error {
		_, shortage := platform.CheckCapacity(main.Ledgers(d.Resource.Environment, capacities, inUse), d)
		return shortage
	}
	return []store.Admission{{Kinds: settings.CountedKinds(capacities...), Decide: decide}}, nil
}

// sharedOnly leaves out the pools of single teams.
func sharedOnly(pools []platform.Pool) []platform.Pool {
	return slices.DeleteFunc(pools, func(p platform.Pool) bool { return p.Team != "" })
}

// addPools adds what an open request draws on to its page. A transfer's giving team does not see the receiving team's limit.
func (s *Service) addPools(ctx context.Context, a access.Actor, page *RequestPage) error {
	if page.Current.Destroys() {
		return nil
	}
	main, err := s.source.Main()
	if err != nil {
		return err
	}
	demand := platform.DemandOf(&page.Request)
	pools, _, err := checkDemand(ctx, s.store, main, demand) // Its shortage is for new values.
	if err != nil {
		return err
	}
	page.Pools = pools
	if demand.Transfers() && !a.Can(access.See, demand.To) {
		page.Pools = sharedOnly(pools)
	}
	return nil
}
