package requests

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/conflict"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// locateExisting is the rest of locateNew for a resource that exists, in the store or as a file that was added by hand.
// The answers are laid over what main holds or, if that was removed, over what was last applied.
func (vr validator) locateExisting(ctx context.Context, a access.Actor, v *Validation) error {
	draft := &v.Draft
	checked, err := lookup.Checked(ctx, vr.store, a, v.main, draft.Resource)
	if err != nil {
		return err
	}
	draft.Slot, draft.Root = checked.Slot, checked.Root
	switch addedByHand := checked.AppliedAt.IsZero(); {
	case addedByHand && draft.Action.Traits().AppliesGit:
		if err := a.Service.CheckAction(request.Create); err != nil {
			return err
		}
		draft.Action = request.Create
	case addedByHand:
		return fault.Conflict("%s was added by hand in the repository, and has never been applied. "+
			"Request to apply it first, or ask the platform team to remove it.", draft.Slot)
	default:
		draft.Applied = request.Holding(checked.Applied)
	}
	if !request.ValidName(draft.Resource.Name) {
		return nil // There is no path to look up. The form's own check complains of the name.
	}
	draft.Edit.Before, err = readSlot(v.main, draft.Slot)
	if err != nil {
		return err
	}
	switch {
	case draft.Edit.Before.Present:
		v.base = draft.Edit.Before
	case draft.Action.Traits().AppliesGit:
		return fault.Conflict("%s has been removed from the repository, so there is nothing to apply. "+
			"Change the resource to put it back, or delete it.", draft.Slot)
	default:
		v.base = draft.Applied
	}
	return nil
}

// readSlot returns what main holds in a slot.
func readSlot(main *platform.Snapshot, slot request.Slot) (request.Content, error) {
	content, err := main.ReadSlot(slot)
	if _, unsafe := errors.AsType[*tfvars.Refusal](err); unsafe {
		return request.Content{}, errUnusable(err)
	}
	return content, err
}

// parseSlot returns the values in a slot's content, or nil if the slot is empty. It refuses a secret among them, since a
// request keeps the whole text and shows it in diffs.
func parseSlot(form *catalog.Form, slot request.Slot, content request.Content) (tfvars.Values, error) {
	if !content.Present {
		return nil, nil
	}
	values, err := tfvars.Parse(slot.File, []byte(content.Text))
	if err != nil {
		return nil, conflict.Unreadable(err)
	}
	for name := range values {
		if form.IsSecret(name) {
			return nil, fault.Conflict(
				"%s contains the secret %s. The platform team has to move it to the server's credentials first.", slot.File, name)
		}
	}
	return values, nil
}

// checkNoUnknownValue is for a resource whose kind is gone, so that nothing says which variables are secret. Those that
// Sutler has applied are not, but one that was added by hand may be.
func (v *Validation) checkNoUnknownValue() error {
	applied, _ := tfvars.Parse("", []byte(v.Draft.Applied.Text)) // It has been applied, so it parses.
	for _, name := range slices.Sorted(maps.Keys(v.baseValues)) {
		if _, known := applied[name]; !known {
			return fault.Conflict("Someone added %s to %s by hand, and Sutler cannot tell whether it is a secret. "+
				"The platform team has to take it out first.", name, v.Draft.Slot.File)
		}
	}
	return nil
}

func errUnusable(cause error) error {
	return fault.Conflict("The platform team has to fix its configuration before this can be requested: %s", tfvars.RequesterMessage(cause))
}
