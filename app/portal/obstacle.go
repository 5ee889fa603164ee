package portal

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// findObstacle looks ahead for what the store's unique indexes would refuse.
func (p *Portal) findObstacle(ctx context.Context, w Wish, d request.Draft) error {
	if w.Amends == "" && request.ValidName(d.Resource.Name) {
		open, err := p.openRequest(ctx, d.Resource)
		if err != nil {
			return err
		}
		_, err = p.Store.Resource(ctx, d.Resource)
		switch {
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return err
		case w.Action.Begins() && open == nil && err != nil && d.Slot.Shared() && d.Edit.Before.Present:
			return errNameTaken(d.Resource.Name)
		case w.Action.Begins() && (open != nil || err == nil || d.Edit.Before.Present):
			return errTaken(d.Resource, open != nil && open.Action.Begins())
		case open != nil:
			return errBusy()
		}
	}
	return explainNames(p.Store.CheckNames(ctx, d.Resource, d.Names))
}

func errTaken(id request.ResourceID, requested bool) error {
	has := "already has"
	if requested {
		has = "has already asked for"
	}
	return fault.Taken("Team %s %s a %s named %s in %s. Choose another name.", id.Team, has, id.Kind, id.Name, id.Environment)
}

func errNameTaken(name string) error {
	return fault.Taken("The name %s is taken. Choose another name.", name)
}

func errUnreadable(cause error) error {
	return fault.Conflict("The platform team has to mend the resource's file first: %s", cause)
}

func errBusy() error {
	return fault.Conflict("This resource has an open request. Amend that one, or wait until it is closed.")
}

// explainNames does not say who holds a name, since that may be another team.
func explainNames(err error) error {
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return fault.Taken("The %s is taken. Choose another name.", taken.UniqueName)
	}
	return err
}

func (p *Portal) openRequest(ctx context.Context, id request.ResourceID) (*request.Request, error) {
	open, err := p.Store.Requests(ctx, store.RequestFilter{Scope: store.Scope{All: true}, Resource: id, OnlyOpen: true, Limit: 1})
	if err != nil || len(open) == 0 {
		return nil, err
	}
	return &open[0], nil
}
