package portal

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform"
)

// locate authorises the wish, and finds its slot and the content that its answers are laid over.
func (p *Portal) locate(ctx context.Context, a access.Actor, main *platform.Snapshot, w Wish) (d request.Draft, base request.Content, err error) {
	if w.Amends != "" {
		return p.locateAmendment(ctx, a, main, w.Amends)
	}
	id := clean(w.Resource)
	d = request.Draft{Action: w.Action, Resource: id, Source: w.Source}
	d.Source.Environment = request.CleanName(d.Source.Environment)
	if err := checkTarget(a, main.Catalog, d); err != nil {
		return d, base, err
	}
	resource := main.Unplaced(id)
	if !d.Action.Begins() {
		checked, err := p.checked(ctx, a, main, id)
		if resource = checked.Resource; err != nil {
			return d, base, err
		}
		switch added := resource.AppliedAt.IsZero(); {
		case added && d.Action == request.Sync:
			d.Action = request.Create
		case added:
			return d, base, fault.Conflict("%s was added by hand, and has never been applied. Ask to apply it first, or have the platform team remove it.", resource.Slot)
		default:
			d.Applied = request.Holding(resource.Applied)
		}
	}
	if d.Slot, d.Root = resource.Slot, resource.Root; !request.ValidName(id.Name) {
		return d, base, nil // It is no path to look up. Check complains of it.
	}
	switch d.Edit.Before, err = readSlot(main, d.Slot); {
	case err != nil || w.Action.Begins():
		return d, base, err
	case d.Edit.Before.Present:
		return d, d.Edit.Before, nil
	case d.Action == request.Sync:
		return d, base, fault.Conflict("%s has been removed from the platform repo, so there is nothing to apply. Change the resource to put it back, or delete it.", d.Slot)
	}
	return d, d.Applied, nil
}

func readSlot(main *platform.Snapshot, slot request.Slot) (request.Content, error) {
	content, err := main.Slot(slot)
	if _, unsafe := errors.AsType[*tfvars.Refusal](err); unsafe {
		err = errUnusable(err)
	}
	return content, err
}

func errUnusable(cause error) error {
	return fault.Conflict("The platform team has to mend the platform repo before this can be requested: %s", tfvars.Discreet(cause))
}

func (p *Portal) locateAmendment(ctx context.Context, a access.Actor, main *platform.Snapshot, id request.ID) (d request.Draft, base request.Content, err error) {
	r, err := p.load(ctx, a, access.Ask, id)
	if err == nil {
		err = r.CanAmend()
	}
	if err != nil {
		return d, base, err
	}
	d = request.Draft{Action: r.Action, Resource: r.Resource, Slot: r.Slot, Root: r.Root}
	d.Edit.Before, err = readSlot(main, r.Slot)
	if err == nil && r.Slot.Shared() && r.Action.Begins() && !r.NeedsRepair() && d.Edit.Before.Present {
		return d, base, errNameTaken(r.Resource.Name) // Someone else's entry is not to be shown, let alone amended.
	}
	if err != nil || !d.Edit.Before.Present || r.SlotFits(d.Edit.Before) {
		return d, r.Current.Values(), err
	}
	// Someone has changed the file on main. Keep both their change and this request's.
	if r.Current.Apply != nil {
		return d, d.Edit.Before, nil // Theirs was made on top of it.
	}
	text, err := tfvars.Rebase(r.Current.Edit.Before.Text, r.Current.Values().Text, d.Edit.Before.Text)
	if err != nil {
		err = errUnreadable(err)
	}
	return d, request.Holding(text), err
}

func clean(id request.ResourceID) request.ResourceID {
	return request.ResourceID{
		Environment: request.CleanName(id.Environment), Team: request.CleanName(id.Team),
		Kind: request.CleanName(id.Kind), Name: strings.TrimSuffix(request.CleanName(id.Name), "."),
	}
}

func checkTarget(a access.Actor, c *catalog.Catalog, d request.Draft) error {
	switch id := d.Resource; {
	case d.Action == request.Sync && a.Can(access.Maintain, id) && !c.Withholds(id):
	case !a.InTeam(id.Team):
		return fault.Forbidden("You can make requests only for a team that you belong to.")
	case !a.Can(access.Ask, id):
		return a.Check(access.Ask, id)
	}
	switch id := d.Resource; {
	case !slices.Contains(request.Actions, d.Action):
		return fault.InvalidField("action", "Choose one of %v.", request.Actions)
	case c.Environment(id.Environment) == nil:
		return fault.InvalidField("environment", "Choose one of: %s.", names(offered(a, c), KindOffer.environmentNames))
	case c.Kind(id.Kind) == nil:
		return fault.InvalidField("kind", "Choose one of: %s.", names(offered(a, c), func(o KindOffer) []string { return []string{o.Name} }))
	case c.Kind(id.Kind).Fault(id.Environment) != nil:
		return errUnusable(c.Kind(id.Kind).Fault(id.Environment))
	case (d.Action == request.Import || d.Action == request.Forget) && c.Applier(id) != nil:
		return fault.InvalidField("action", "This root is applied outside Sutler, which cannot change its state. Ask the platform team to do that.")
	case d.Action == request.Import && !c.Kind(id.Kind).Importable():
		return fault.InvalidField("action", "The platform team has not said how to import a %s. That takes an import block in its form.hcl.", id.Kind)
	case d.Action == request.Delete && c.Environment(id.Environment).Deletion.Forbidden:
		return fault.Forbidden("The platform team allows no deletions in %s. You can ask Sutler to stop managing it, which keeps it.", id.Environment)
	}
	return nil
}

func names(offers []KindOffer, of func(KindOffer) []string) string {
	var list []string
	for _, offer := range offers {
		list = append(list, of(offer)...)
	}
	slices.Sort(list)
	return strings.Join(slices.Compact(list), ", ")
}
