package requests

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Review is a request in a reviewer's list, with what speaks against approving it now.
type Review struct {
	request.Request
	// Frozen is true while a freeze covers it.
	Frozen bool
	// Objected is true if a reviewer has asked for changes, and nothing has been changed since.
	Objected bool
	// Overdraws is true if it asks for more of a capacity than is free.
	Overdraws bool
}

// withConcerns looks up what the requests themselves do not say.
func (s *Service) withConcerns(ctx context.Context, list []request.Request) ([]Review, error) {
	freezes, err := s.store.Freezes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the freezes: %w", err)
	}
	capacity := s.newCapacityCheck()
	reviews := make([]Review, len(list))
	for i, r := range list {
		reviews[i].Request = r
		if r.Turn() != request.ReviewersTurn {
			continue
		}
		reviews[i].Frozen = store.LongestFreeze(freezes, r.Resource.Environment, r.Root) != nil
		overdrawn, err := capacity.overdrawn(ctx, &r)
		if err != nil {
			return nil, err
		}
		reviews[i].Overdraws = len(overdrawn) > 0
		if !r.HandedBack {
			continue
		}
		events, err := s.store.Events(ctx, r.ID)
		if err != nil {
			return nil, fmt.Errorf("read the events of %s: %w", r.ID, err)
		}
		reviews[i].Objected = len(r.Review().OpenObjections(events)) > 0
	}
	return reviews, nil
}

// capacityCheck finds overdrawn pools for many requests. It works out the ledgers of a kind in one place only once.
type capacityCheck struct {
	store   *store.Store
	source  *platform.Source
	ledgers map[ledgersKey][]platform.Ledger
}

type ledgersKey struct{ environment, kind, target string }

func (s *Service) newCapacityCheck() *capacityCheck {
	return &capacityCheck{store: s.store, source: s.source, ledgers: map[ledgersKey][]platform.Ledger{}}
}

// overdrawn returns the pools of which the request asks for more than is free.
func (c *capacityCheck) overdrawn(ctx context.Context, r *request.Request) ([]platform.Pool, error) {
	main, err := c.source.Main()
	if err != nil {
		return nil, err
	}
	capacities := main.Capacities(r.Resource, r.Slot)
	if r.Current.Destroys() || len(capacities) == 0 {
		return nil, nil
	}
	key := ledgersKey{environment: r.Resource.Environment, kind: r.Resource.Kind, target: r.Slot.Target}
	if _, known := c.ledgers[key]; !known {
		ledgers, err := lookup.Ledgers(ctx, c.store, main, key.environment, capacities)
		if err != nil {
			return nil, err
		}
		c.ledgers[key] = ledgers
	}
	pools, _ := platform.CheckCapacity(c.ledgers[key], platform.DemandOf(r)) // Its refusal is for new values.
	return overdrawnBy(pools), nil
}

// overdrawnBy picks the pools of which a request asks for more than is free.
func overdrawnBy(pools []platform.Pool) []platform.Pool {
	return slices.DeleteFunc(slices.Clone(pools), func(p platform.Pool) bool { return p.Asked == 0 || !p.Overdrawn() })
}

// Overdrawn returns the pools of which the request asks for more than is free.
func (p RequestPage) Overdrawn() []platform.Pool { return overdrawnBy(p.Pools) }
