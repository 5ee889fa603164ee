package portal

import (
	"cmp"
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// claiming keeps the branch of claims and the database in the same order.
const claiming = "claim"

// Claim gives an entry to a team.
func (p *Portal) Claim(ctx context.Context, a access.Actor, e Entry, team string) (request.ResourceID, error) {
	id := clean(request.ResourceID{Environment: e.Environment, Team: team, Kind: e.Kind})
	id.Name = request.NameOfKey(e.Key)
	err := a.CheckAdmin()
	if err == nil {
		err = p.Store.Exclusively(ctx, claiming, func(ctx context.Context) error { return p.claim(ctx, a, id, e.Key, true) })
	}
	return id, p.refused(ctx, a, audit.Claim, err, nil)
}

// Recover gives each unclaimed entry that matches to the team that git names for it, and counts them.
func (p *Portal) Recover(ctx context.Context, a access.Actor, s Search) (given int, err error) {
	if err := a.CheckAdmin(); err != nil {
		return 0, p.refused(ctx, a, audit.Claim, err, nil)
	}
	err = p.Store.Exclusively(ctx, claiming, func(ctx context.Context) (err error) {
		given, err = p.recover(ctx, a, s)
		return err
	})
	return given, err
}

func (p *Portal) recover(ctx context.Context, a access.Actor, s Search) (given int, err error) {
	_, list, err := p.unclaimed(ctx, a, s)
	for _, u := range list {
		if u.Team == "" || u.Problem != "" {
			continue
		}
		// One that is in another's way stays on the list.
		switch err := p.claim(ctx, a, request.ResourceID{Environment: u.Environment, Team: u.Team, Kind: u.Kind, Name: u.Name}, u.Key, false); {
		case err == nil:
			given++
		case !fault.Is(err, fault.KindConflict):
			return given, err
		}
	}
	return given, err
}

// claim writes to git first, if it is news there. A claim that only git has can be recovered.
func (p *Portal) claim(ctx context.Context, a access.Actor, id request.ResourceID, key string, news bool) error {
	main, err := p.Source.Main()
	if err != nil {
		return err
	}
	resource := main.Unplaced(id)
	if resource.Slot.Key = key; !main.Catalog.HasTeam(id.Team) {
		return fault.InvalidField("team", "Choose one of the teams in sutler.hcl.")
	}
	form, err := main.Form(id, resource.Slot)
	if err != nil || form.Shared == nil || form.Shared.Map.Line(key) == 0 {
		return fault.NotFound("No shared map that can be used has that entry.")
	}
	values, err := form.Shared.Map.Entry(key)
	if err != nil {
		return errUnreadable(err)
	}
	form.Existing, resource.Applied, resource.AppliedAt = true, values.Text(), p.Now()
	names := form.Check(values, catalog.JSON{}).Names
	if _, err := p.Store.Resource(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return cmp.Or(err, errTaken(id, false))
	}
	if err = p.Store.CheckNames(ctx, id, names); err == nil && news {
		err = p.mark(ctx, a, main, id.Title(request.Claim))
	}
	if err == nil {
		err = p.Store.GiveEntry(ctx, resource, names, audit.New(p.act(a), audit.Claim, audit.OK, resource.Slot.String()).On(id))
	}
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return fault.Conflict("A team already has the %s, or has asked for it.", taken.UniqueName)
	} else if errors.Is(err, store.ErrDuplicate) {
		return errTaken(id, true)
	}
	return err
}

// Release takes an entry back from its team. The entry and the real thing stay as they are.
func (p *Portal) Release(ctx context.Context, a access.Actor, id request.ResourceID) error {
	resource, err := p.resource(ctx, a, id)
	if err = cmp.Or(err, a.CheckAdmin()); err == nil {
		err = p.Store.Exclusively(ctx, claiming, func(ctx context.Context) error { return p.release(ctx, a, resource) })
	}
	return p.refused(ctx, a, audit.Release, err, nil)
}

func (p *Portal) release(ctx context.Context, a access.Actor, resource request.Resource) error {
	open, err := p.openRequest(ctx, resource.ID)
	switch {
	case !resource.Slot.Shared():
		return fault.Conflict("This resource has a file of its own, which belongs to its team.")
	case err != nil:
		return err
	case open != nil:
		return errBusy()
	}
	main, err := p.Source.Main()
	if err == nil {
		err = p.mark(ctx, a, main, resource.ID.Title(request.Release))
	}
	if err == nil {
		err = p.Store.ReleaseEntry(ctx, resource.ID, audit.New(p.act(a), audit.Release, audit.OK, resource.Slot.String()).On(resource.ID))
	}
	if errors.Is(err, store.ErrDuplicate) {
		return errBusy()
	}
	return err
}

func (p *Portal) mark(ctx context.Context, a access.Actor, main *platform.Snapshot, title string) error {
	head, err := p.claims(ctx)
	if err != nil {
		return err
	}
	commit, err := p.Source.Mark(cmp.Or(head, main.Commit), title, p.act(a))
	if err != nil {
		return err
	}
	if err := p.Forge.Push(ctx, platform.OwnersBranch, commit, []string{head}); err != nil {
		return p.forgeDown(ctx, err)
	}
	return nil
}
