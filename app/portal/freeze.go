package portal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// MaxFreezeDays keeps a freeze from being forgotten.
const MaxFreezeDays = 90

// FreezeWish is the form for a freeze, as typed.
type FreezeWish struct {
	// Covers is an environment, a resource for its root, or a shared root's ID.
	Covers, Reason, Until string
}

// Freeze keeps applies from starting. One that has started goes on, and so do plans and reviews.
func (p *Portal) Freeze(ctx context.Context, a access.Actor, w FreezeWish) (f store.Freeze, err error) {
	if err := a.CheckAdmin(); err != nil {
		return f, p.refused(ctx, a, audit.Freeze, err, nil)
	}
	main, err := p.Source.Main()
	if err != nil {
		return f, err
	}
	var problems []fault.Problem
	f = store.Freeze{ID: newID("freeze"), Made: p.act(a), Reason: readNote("reason", w.Reason, true, &problems), Until: freezeEnd.read(w.Until, p.Now(), &problems)}
	if f.Environment, f.Root = p.covered(ctx, main, w.Covers); f.Environment == "" {
		problems = append(problems, fault.Problem{Field: "covers", Message: "Name an environment, or a resource that exists as ENV/TEAM/KIND/NAME to freeze its root."})
	}
	if err := fault.Invalid(problems...); err != nil {
		return f, err
	}
	return f, p.Store.StartFreeze(ctx, f, audit.New(f.Made, audit.Freeze, audit.OK, f.Covers()+" until "+request.Moment(f.Until)+": "+f.Reason))
}

// covered is "" for what names nothing.
func (p *Portal) covered(ctx context.Context, main *platform.Snapshot, text string) (environment string, root request.RootID) {
	if name := request.CleanName(text); main.Catalog.Environment(name) != nil {
		return name, ""
	}
	for _, shared := range main.Catalog.SharedMaps() {
		if string(shared.Root()) == strings.TrimSpace(text) {
			return shared.Environment, shared.Root()
		}
	}
	id, _ := request.ParseResourceID(text) // The zero ID is not valid.
	if resource, err := p.known(ctx, main, id); err == nil {
		return id.Environment, resource.Root
	}
	return "", ""
}

// known finds a resource that exists, or was asked for.
func (p *Portal) known(ctx context.Context, main *platform.Snapshot, id request.ResourceID) (request.Resource, error) {
	if !id.Valid() {
		return request.Resource{}, access.ErrNotFound()
	}
	if resource, err := p.Store.Resource(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return main.Placed(resource), err
	}
	last, err := p.Store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Resource: id, Limit: 1})
	if err != nil || len(last) == 0 {
		return request.Resource{}, cmp.Or(err, access.ErrNotFound())
	}
	return request.Resource{ID: id, Slot: last[0].Slot, Root: last[0].Root}, nil
}

// Thaw lifts a freeze before its end.
func (p *Portal) Thaw(ctx context.Context, a access.Actor, id string) error {
	if err := a.CheckAdmin(); err != nil {
		return p.refused(ctx, a, audit.Thaw, err, nil)
	}
	list, err := p.Store.Freezes(ctx)
	i := slices.IndexFunc(list, func(f store.Freeze) bool { return f.ID == id })
	if err != nil || i < 0 {
		return cmp.Or(err, fault.NotFound("There is no such freeze. It may have ended."))
	}
	return hide(p.Store.LiftFreeze(ctx, id, audit.New(p.act(a), audit.Thaw, audit.OK, list[i].Covers())))
}
