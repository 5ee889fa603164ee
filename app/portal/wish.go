package portal

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/layout"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// Wish is what a requester has filled in, not yet checked.
type Wish struct {
	// Amends names the request to amend. Action and Resource are then that request's.
	Amends   request.ID
	Action   request.Action
	Resource request.ResourceID
	Answers  catalog.Answers
	Reason   string
	Ticket   string
	// Key makes submitting safe to repeat.
	Key string
	// Seen is the Preview.Basis that the answers were based on, if any.
	Seen string
}

// Preview is what a wish would do.
type Preview struct {
	Draft        request.Draft
	Form         *catalog.Form
	Rules        request.Rules
	Consequences []catalog.Consequence
	// Base holds the values that the form starts from, and Basis digests them.
	Base  tfvars.Values
	Basis string
	// Problems are what is wrong with the answers, and Obstacle what stands in the way even of
	// right ones, such as a name that is taken.
	Problems []fault.Problem
	Obstacle error
	// Feedback is the request for changes that an amendment answers, or nil.
	Feedback *request.Saying
}

// Preview checks a wish and renders its file. It changes nothing.
func (p *Portal) Preview(ctx context.Context, a access.Actor, w Wish) (Preview, error) {
	main, err := p.Source.Main()
	if err != nil {
		return Preview{}, err
	}
	draft, base, err := p.locate(ctx, a, main, w)
	if err != nil {
		return Preview{}, err
	}
	v := Preview{Draft: draft, Basis: p.basis(base)}
	if v.Form, err = main.Form(draft.Resource); err != nil {
		return Preview{}, fault.Conflict("The platform team has to mend the platform repo before this can be requested: %s", err)
	}
	if r, err := p.find(ctx, w.Amends); err == nil && r.HeldFor(request.HoldChangesRequested) {
		v.Feedback = r.Thread.Handover
	}
	v.Rules = main.Catalog.Environment(draft.Resource.Environment).Rules
	if v.Base, err = baseValues(v.Form, draft.Slot, base); err != nil {
		return Preview{}, err
	}

	verdict := v.Form.Check(v.Base, w.Answers)
	v.Problems, v.Draft.Names, v.Consequences = verdict.Problems, verdict.Names, verdict.Consequences
	if v.Draft.Edit.After, err = v.Form.Render(base, verdict.Values); err != nil {
		return Preview{}, err
	}
	if w.Seen != "" && w.Seen != v.Basis {
		v.Obstacle = fault.Conflict("The values were changed by someone else while this form was open. Check the change shown here, which may undo theirs, and submit again.")
		return v, nil
	}
	if err := p.findObstacle(ctx, w, v.Draft); fault.Is(err, fault.KindConflict) {
		v.Obstacle = err
	} else if err != nil {
		return Preview{}, err
	}
	return v, nil
}

func (p *Portal) basis(base request.Content) string { return p.Keys.Digest("basis", base.Text) }

// locate authorises the wish, and finds its slot and the content that its answers are laid over.
func (p *Portal) locate(ctx context.Context, a access.Actor, main *platform.Snapshot, w Wish) (d request.Draft, base request.Content, err error) {
	if w.Amends != "" {
		return p.locateAmendment(ctx, a, main, w.Amends)
	}
	id := clean(w.Resource)
	d = request.Draft{Action: w.Action, Resource: id, Slot: layout.Slot(id), Root: layout.Root(id)}
	if err := checkTarget(a, main.Catalog, d); err != nil {
		return d, base, err
	}
	if d.Action != request.Create {
		resource, err := p.resource(ctx, a, id)
		if err != nil {
			return d, base, err
		}
		d.Slot, d.Root = resource.Slot, resource.Root
	} else if !request.ValidName(id.Name) {
		return d, base, nil // It is no path to look up. Check complains of it.
	}
	if d.Edit.Before, err = main.Slot(d.Slot); err != nil || d.Action == request.Create {
		return d, base, err
	}
	if !d.Edit.Before.Present {
		err = fault.Conflict("%s has been removed from the platform repo. Ask the platform team to restore it.", d.Slot.File)
	}
	return d, d.Edit.Before, err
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
	d.Edit.Before, err = main.Slot(r.Slot)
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
		Kind: request.CleanName(id.Kind), Name: request.CleanName(id.Name),
	}
}

func checkTarget(a access.Actor, c *catalog.Catalog, d request.Draft) error {
	switch id := d.Resource; {
	case !a.InTeam(id.Team):
		return fault.Forbidden("You can make requests only for a team that you belong to.")
	case !a.Can(access.Ask, id):
		return a.Check(access.Ask, id)
	case !slices.Contains([]request.Action{request.Create, request.Update, request.Sync}, d.Action):
		return fault.InvalidField("action", "This version of Sutler can create, update and sync.")
	case c.Environment(id.Environment) == nil:
		return fault.InvalidField("environment", "Choose one of: %s.", names(offered(a, c), KindOffer.environmentNames))
	case c.Kind(id.Kind) == nil:
		return fault.InvalidField("kind", "Choose one of: %s.", names(offered(a, c), func(o KindOffer) []string { return []string{o.Name} }))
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

// baseValues is nil for a new resource.
func baseValues(form *catalog.Form, slot request.Slot, base request.Content) (tfvars.Values, error) {
	if !base.Present {
		return nil, nil
	}
	values, err := tfvars.Parse(slot.File, []byte(base.Text))
	if err != nil {
		return nil, errUnreadable(err)
	}
	for name := range values {
		if form.IsSecret(name) {
			// A request keeps the whole file and shows it in diffs.
			return nil, fault.Conflict("%s holds the secret %s. The platform team has to move it to the server's credentials first.", slot.File, name)
		}
	}
	return values, nil
}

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
		case d.Action == request.Create && (open != nil || err == nil || d.Edit.Before.Present):
			return errTaken(d.Resource, open != nil && open.Action == request.Create)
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

func errUnreadable(cause error) error {
	return fault.Conflict("The platform team has to mend the resource's file first: %s", cause)
}

func errBusy() error {
	return fault.Conflict("This resource has an open request. Amend that one, or wait until it is closed.")
}

// explainNames does not say who holds a name, since that may be another team.
func explainNames(err error) error {
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return fault.Taken("The %s %s is taken. Choose another name.", taken.Scope, taken.Name)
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
