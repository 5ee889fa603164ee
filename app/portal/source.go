package portal

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// fillFromSource gives the form the values that a promotion, a roll back or a drift starts from. base is what git holds.
func (p *Portal) fillFromSource(ctx context.Context, a access.Actor, main *platform.Snapshot, v *Preview, base tfvars.Values) (err error) {
	var text string
	id, action := v.Draft.Resource, v.Draft.Action
	switch source := v.Draft.Source; source {
	case request.Source{}:
		return nil
	case request.Source{Environment: source.Environment}:
		text, err = p.promoted(ctx, a, v.Draft)
	case request.Source{Request: source.Request}:
		r, loadErr := p.load(ctx, a, access.See, source.Request)
		if text, err = r.Current.Edit.After.Text, loadErr; err == nil && (r.Resource != id || !leftValues(&r) || action != request.Update) {
			err = fault.InvalidField("roll_back_to", "A roll back is an update, to a request for the same resource that is done.")
		}
	case request.Source{Drift: true}:
		c, err := p.checked(ctx, a, main, id)
		if v.Drift = p.status(a, main, c, nil).Drift.Changes; err == nil && len(v.Drift) == 0 {
			return fault.Conflict("The last check found no drift to keep.")
		}
		v.Form.Start = v.Form.Drifted(base, v.Drift)
		return err
	default:
		return fault.InvalidField("", "Either promote or roll back, not both.")
	}
	if err == nil {
		v.Form.Start, err = tfvars.Parse("", []byte(text))
	}
	return err
}

// leftValues reports whether the resource was applied with the request's values.
func leftValues(r *request.Request) bool { return r.Phase() == request.Done && !r.Current.Destroys() }

// promoted is what was applied in the other environment, and so what was tried there.
func (p *Portal) promoted(ctx context.Context, a access.Actor, d request.Draft) (string, error) {
	from := d.Resource
	if from.Environment = d.Source.Environment; from == d.Resource || d.Action != request.Create && d.Action != request.Update {
		return "", fault.InvalidField("promote_from", "A promotion is a create or an update, with the values of another environment.")
	}
	resource, err := p.resource(ctx, a, from)
	if fault.Is(err, fault.KindNotFound) {
		err = fault.InvalidField("promote_from", "Team %s has no %s of that name in %.40s.", from.Team, from.Kind, from.Environment)
	}
	return resource.Applied, err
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
