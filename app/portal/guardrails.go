package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform"
)

// addGuardrails adds the lease, the losses, the capacity, the cost and the rule that the values meet.
func (p *Portal) addGuardrails(ctx context.Context, main *platform.Snapshot, w Wish, v *Preview, values tfvars.Values) (err error) {
	d, environment := &v.Draft, main.Catalog.Environment(v.Draft.Resource.Environment)
	from := cmp.Or(d.Edit.Before, d.Applied)
	if w.Amends != "" {
		r, err := p.find(ctx, w.Amends)
		if err != nil {
			return err
		}
		if d.Applied = r.Applied; r.NeedsRepair() {
			from = r.Original
		}
	}
	sound := !slices.ContainsFunc(v.Problems, func(p fault.Problem) bool { return p.InValues })
	if p.addLease(w, v, platform.Values(from), values); d.Action.Ends() {
		return nil
	}
	asked := d.Applied
	if sound {
		existing := platform.Values(d.Applied)
		if d.Source.Drift { // The real thing has the values that the form starts from already.
			existing = v.Form.Start
		}
		asked = d.Edit.After
		v.Losses = v.Form.Losses(existing, values, nil)
		v.Cost = v.Form.Cost(environment, d.Applied, asked)
	}
	if rule, outside := v.Form.RuleFor(environment, d.Action, values); sound && outside == "" && len(v.Losses) == 0 {
		v.Rule = rule
	}
	if v.Pools, v.Obstacle, err = p.pools(ctx, main, d.Resource, asked); !sound {
		v.Obstacle = nil
	}
	if err == nil && !d.Action.Begins() {
		v.Leases, err = p.Store.Leases(ctx, d.Resource)
	}
	return err
}
