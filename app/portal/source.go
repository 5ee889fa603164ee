package portal

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// fillFromSource gives the form the values that a promotion, a roll back or a drift starts from. base is what git holds.
func (p *Portal) fillFromSource(ctx context.Context, a access.Actor, main *platform.Snapshot, v *Preview, base tfvars.Values) error {
	switch source := v.Draft.Source; source {
	case request.Source{}:
		return nil
	case request.Source{Environment: source.Environment}:
		return p.fillFromEnvironment(ctx, a, main, v)
	case request.Source{Request: source.Request}:
		return p.fillFromRequest(ctx, a, v)
	case request.Source{Drift: true}:
		c, err := p.checked(ctx, a, main, v.Draft.Resource)
		if v.Drift = p.status(a, main, c, nil).Drift.Changes; err == nil && len(v.Drift) == 0 {
			return fault.Conflict("The last check found no drift to keep.")
		}
		v.Form.Start = v.Form.Drifted(base, v.Drift)
		return err
	}
	return fault.InvalidField("", "Either promote or roll back, not both.")
}

// fillFromRequest starts from the values that an earlier request left, less what was leased at that time.
func (p *Portal) fillFromRequest(ctx context.Context, a access.Actor, v *Preview) error {
	target, err := p.load(ctx, a, access.See, v.Draft.Source.Request)
	if err != nil {
		return err
	}
	if target.Resource != v.Draft.Resource || !leftValues(&target) || v.Draft.Action != request.Update {
		return fault.InvalidField("roll_back_to", "A roll back is an update, to a request for the same resource that is done.")
	}
	history, err := p.Store.Requests(ctx, store.RequestFilter{
		Scope: store.Scope{All: true}, Resource: target.Resource, After: target.ID, Limit: math.MaxInt32,
	})
	if err != nil {
		return err
	}
	slices.Reverse(history)
	leases := platform.ReplayLeases(v.Form, append(history, target))
	// A lease of the whole resource goes on, whatever its values are.
	return v.startFrom(v.Form, target.Current.Edit.After.Text, slices.DeleteFunc(leases, request.Lease.Whole))
}

// startFrom fills the form with values that were written for origin, less what the leases had added to them.
func (v *Preview) startFrom(origin *catalog.Form, text string, leases []request.Lease) error {
	values, err := tfvars.Parse("", []byte(text))
	if err != nil {
		return err
	}
	v.Form.Start, v.LeftOut = platform.WithoutLeases(origin, values, leases)
	return nil
}

// leftValues reports whether the resource was applied with the request's values.
func leftValues(r *request.Request) bool { return r.Phase() == request.Done && !r.Current.Destroys() }

// fillFromEnvironment starts from what was applied in the other environment, and so was tried there, less what is leased.
func (p *Portal) fillFromEnvironment(ctx context.Context, a access.Actor, main *platform.Snapshot, v *Preview) error {
	d := v.Draft
	from := d.Resource
	from.Environment = d.Source.Environment
	if from == d.Resource || d.Action != request.Create && d.Action != request.Update {
		return fault.InvalidField("promote_from", "A promotion is a create or an update, with the values of another environment.")
	}
	resource, err := p.resource(ctx, a, from)
	if fault.Is(err, fault.KindNotFound) {
		return fault.InvalidField("promote_from", "Team %s has no %s of that name in %.40s.", from.Team, from.Kind, from.Environment)
	}
	if err != nil {
		return err
	}
	leases, err := p.Store.Leases(ctx, from)
	if err != nil {
		return err
	}
	origin := v.Form
	if len(leases) > 0 { // Only the other environment's own form can tell its amounts.
		origin, err = main.Form(from, resource.Slot)
		if err != nil {
			return errUnusable(err)
		}
	}
	return v.startFrom(origin, resource.Applied, leases)
}

// nextEnvironment is the first after the resource's own, in the order of sutler.hcl, in which the actor may ask for it, or "".
func nextEnvironment(a access.Actor, c *catalog.Catalog, id request.ResourceID) string {
	own := slices.IndexFunc(c.Environments, func(e catalog.Environment) bool { return e.Name == id.Environment })
	for _, environment := range c.Environments[own+1:] {
		if id.Environment = environment.Name; own >= 0 && a.Can(access.Ask, id) {
			return id.Environment
		}
	}
	return ""
}

// Promotion is the wish to give the next environment what a resource has.
func (p *Portal) Promotion(ctx context.Context, a access.Actor, id request.ResourceID) (Wish, error) {
	id = clean(id)
	w := Wish{Action: request.Update, Resource: id, Source: request.Source{Environment: id.Environment}}
	main, err := p.Source.Main()
	if err == nil {
		_, err = p.resource(ctx, a, id)
	}
	if err == nil && !a.InTeam(id.Team) {
		err = a.Check(access.Ask, id)
	}
	if err != nil {
		return w, err
	}
	if w.Resource.Environment = nextEnvironment(a, main.Catalog, id); w.Resource.Environment == "" {
		return w, fault.Conflict("No environment after %s offers team %s this kind.", id.Environment, id.Team)
	}
	if _, err = p.Store.Resource(ctx, w.Resource); errors.Is(err, store.ErrNotFound) {
		w.Action, err = request.Create, nil
	}
	return w, err
}
