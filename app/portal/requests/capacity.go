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
	demand := demandOfDraft(v.Draft)
	if !v.validValues {
		demand.Values = v.Draft.Applied
	}
	pools, shortage, err := checkDemand(ctx, vr.store, v.main, demand)
	if err != nil {
		return err
	}
	v.Pools = pools
	if v.validValues {
		v.Refusal = shortage
	}
	return nil
}

func demandOfDraft(draft request.Draft) platform.Demand {
	return platform.Demand{Resource: draft.Resource, Slot: draft.Slot, Values: draft.Edit.After, Team: draft.Resource.Team}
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
	return admissionsFor(main, demandOfDraft(draft)), nil
}

func admissionsFor(main *platform.Snapshot, d platform.Demand) []store.Admission {
	capacities := main.Capacities(d.Resource, d.Slot)
	if len(capacities) == 0 {
		return nil
	}
	decide := func(inUse request.CapacityUsage) error {
		_, shortage := platform.CheckCapacity(main.Ledgers(d.Resource.Environment, capacities, inUse), d)
		return shortage
	}
	return []store.Admission{{Kinds: settings.CountedKinds(capacities...), Decide: decide}}
}

// room is what the capacities say to a transfer.
type room struct {
	// pools are those that the resource would draw on, as far as the actor may see them.
	pools []platform.Pool
	// shortage is nil if the receiving team has room.
	shortage error
	// admissions repeat the check as the store saves the request.
	admissions []store.Admission
}

// transferRoom says whether a team has room for the draft's resource. The totals that teams share never stand in the way.
func transferRoom(
	ctx context.Context, db *store.Store, main *platform.Snapshot, a access.Actor, draft request.Draft, toTeam string,
) (room, error) {
	demand := demandOfDraft(draft)
	demand.Team = toTeam
	pools, shortage, err := checkDemand(ctx, db, main, demand)
	if err != nil {
		return room{}, err
	}
	return room{pools: shownTo(a, demand, pools), shortage: shortage, admissions: admissionsFor(main, demand)}, nil
}

// shownTo keeps the receiving team's own pools from someone who sees a transfer only as the giving team does.
func shownTo(a access.Actor, d platform.Demand, pools []platform.Pool) []platform.Pool {
	if !d.Transfers() || a.Can(access.See, d.Resource.WithTeam(d.Team)) {
		return pools
	}
	return slices.DeleteFunc(pools, func(p platform.Pool) bool { return p.Team != "" })
}

// addPools adds what an open request draws on to its page.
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
	page.Pools = shownTo(a, demand, pools)
	return nil
}

// poolsFor is checkDemand for a resource that records no target.
func poolsFor(
	ctx context.Context, db *store.Store, main *platform.Snapshot, id request.ResourceID, values request.Content,
) (pools []platform.Pool, shortage, err error) {
	return checkDemand(ctx, db, main, platform.Demand{Resource: id, Values: values, Team: id.Team})
}
