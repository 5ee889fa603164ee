package portal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// Operations is what holds applies up at this moment.
type Operations struct {
	Freezes []store.Freeze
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
	var errs [4]error
	o.Freezes, errs[0] = p.Store.Freezes(ctx)
	o.Lanes, errs[1] = p.Store.Queued(ctx, InboxLimit)
	o.Locks, errs[2] = p.Store.StateLocks(ctx)
	o.Nodes, errs[3] = p.Store.Nodes(ctx)
	// A web node leaves nothing behind.
	o.Nodes = slices.DeleteFunc(o.Nodes, func(n store.Node) bool { return !n.Works && !n.Heard(p.Now()) })
	return o, errors.Join(errs[:]...)
}
