package portal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Operations is what holds applies up at this moment.
type Operations struct {
	Freezes []store.Freeze
	// Frozen are the requests in review, or approved, that a freeze keeps from being applied.
	Frozen []request.Request
	// Lanes are the requests that hold a root's lane, keep others from it, or wait for it.
	Lanes []request.Request
	// Locks are the built-in backend's.
	Locks []store.HeldLock
	Nodes []store.Node
	// Freezable are the environments and the shared roots.
	Freezable []string
}

// Operations returns the operators' page.
func (p *Portal) Operations(ctx context.Context, a access.Actor) (o Operations, err error) {
	main, err := p.Source.Main()
	if err := cmp.Or(a.CheckOversight(), err); err != nil {
		return o, err
	}
	for _, environment := range main.Catalog.Environments {
		o.Freezable = append(o.Freezable, environment.Name)
	}
	for _, shared := range main.Catalog.SharedMaps() {
		if root := string(shared.Root()); !slices.Contains(o.Freezable, root) {
			o.Freezable = append(o.Freezable, root)
		}
	}
	var errs [5]error
	o.Freezes, errs[0] = p.Store.Freezes(ctx)
	o.Lanes, errs[1] = p.Store.Queued(ctx, InboxLimit)
	o.Locks, errs[2] = p.Store.StateLocks(ctx)
	o.Nodes, errs[3] = p.Store.Nodes(ctx)
	o.Frozen, errs[4] = p.frozen(ctx, o.Freezes)
	// A web node leaves nothing behind.
	o.Nodes = slices.DeleteFunc(o.Nodes, func(n store.Node) bool { return !n.Works && !n.Heard(p.Now()) })
	return o, errors.Join(errs[:]...)
}

func (p *Portal) frozen(ctx context.Context, freezes []store.Freeze) ([]request.Request, error) {
	if len(freezes) == 0 {
		return nil, nil
	}
	waiting, err := p.Store.Requests(ctx, store.RequestFilter{
		Scope: store.Scope{All: true}, Phases: []request.Phase{request.InReview, request.Approved}, OnlyOpen: true, OldestFirst: true, Limit: InboxLimit,
	})
	return slices.DeleteFunc(waiting, func(r request.Request) bool {
		return store.LongestFreeze(freezes, r.Resource.Environment, r.Root) == nil
	}), err
}
