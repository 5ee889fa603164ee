package requests

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Blocker is what stands in the way of a new request: an open request for the same resource, or else the resource itself.
type Blocker struct {
	Request request.ID
	Exists  bool
}

// checkAvailable looks ahead for what the store's unique indexes would refuse, so that the form can say it early.
func (vr validator) checkAvailable(ctx context.Context, sub Submission, v *Validation) error {
	draft := v.Draft
	if sub.Amends == "" && request.ValidName(draft.Resource.Name) {
		if err := vr.checkResourceFree(ctx, sub.Action, v); err != nil {
			return err
		}
	}
	err := vr.store.CheckNames(ctx, draft.Resource, draft.Names)
	choosesName := sub.Amends == "" && sub.Action.Begins() && draft.Source.Environment == ""
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok && !choosesName {
		return fault.Taken("The %s is taken by another resource. Use other values if it depends on them, or ask the platform team.",
			taken.UniqueName)
	}
	return explainTakenName(err)
}

// checkResourceFree refuses a second open request for a resource, and a new resource in the place of one that exists.
// It sets v.Blocker.
func (vr validator) checkResourceFree(ctx context.Context, action request.Action, v *Validation) error {
	draft := v.Draft
	open, err := lookup.OpenRequest(ctx, vr.store, draft.Resource)
	if err != nil {
		return err
	}
	if open != nil {
		v.Blocker.Request = open.ID
		return errRequested(action, draft, open)
	}
	if !action.Begins() {
		return nil
	}
	_, err = vr.store.Resource(ctx, draft.Resource)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("read resource %s: %w", draft.Resource, err)
	}
	exists, inGit := err == nil, draft.Edit.Before.Present
	switch {
	case !exists && !inGit:
		return nil
	case !exists && !draft.Slot.Traits().NamesTeam:
		return errNameTaken(draft.Resource.Name) // The entry may be another team's.
	}
	v.Blocker.Exists = true
	if draft.Source.Environment != "" {
		return fault.Conflict("%s is already configured in %s. Change it there instead.", draft.Resource.Name, draft.Resource.Environment)
	}
	return conflict.Taken(draft.Resource, false)
}

// errRequested says that the resource has an open request. Only someone who has chosen the name is told to choose another.
func errRequested(action request.Action, draft request.Draft, open *request.Request) error {
	id := draft.Resource
	switch {
	case draft.Source.Environment != "":
		return fault.Conflict("There is already an open request for %s in %s. Edit that request, or wait until it is closed.",
			id.Name, id.Environment)
	case action.Begins():
		return conflict.Taken(id, open.Action.Begins())
	}
	return conflict.Busy()
}

func errNameTaken(name string) error {
	return fault.Taken("The name %s is taken. Choose another name.", name)
}

// explainTakenName turns the store's error about a unique name into a fault, and passes any other through. It does not
// say who holds the name, since that may be another team.
func explainTakenName(err error) error {
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return fault.Taken("The %s is taken. Choose another name.", taken.UniqueName)
	}
	return err
}
