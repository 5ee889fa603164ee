package reconcile

import (
	"cmp"
	"context"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform"
)

// judge adds to a plan what it loses, what it costs, and the rule that approves it, if any.
func (j *job) judge(ctx context.Context, root *platform.Root, parsed plan.Parsed, p *request.Plan) error {
	if err := j.addExtras(ctx, root, parsed, p); err != nil {
		return err
	}
	asked := j.r.Current.Edit.After
	values := platform.Values(asked)
	if err := j.weigh(ctx, root, parsed, p); err != nil {
		return err
	}
	if !j.r.Forgets() { // The real thing goes on costing what it did.
		p.Cost = root.Form.Cost(root.Environment, j.r.Applied, asked)
	}

	rule, outside := root.Form.RuleFor(root.Environment, j.r.Action, values)
	if j.r.Source.Expiry != "" {
		rule, outside = catalog.ExpiryRule, ""
	}
	if rule == "" || j.r.Source.Extension {
		return nil
	}
	why, err := j.doesMore(ctx, root, parsed)
	if outside != "" {
		why = outside + " is outside its bounds"
	}
	if why = cmp.Or(j.r.NeedsPerson(p), why); why == "" {
		p.Rule = rule
	} else {
		p.Unruled = "The rule " + rule + " does not approve it, because " + why + "."
	}
	return err
}

// doesMore says how the plan of the resource's own objects may go beyond the change of its values, or is "". It follows "because".
func (j *job) doesMore(ctx context.Context, root *platform.Root, parsed plan.Parsed) (string, error) {
	switch {
	case parsed.UndoesDrift:
		return "the plan also undoes a change that was made outside Sutler", nil
	case j.r.Source.Expiry != "" && parsed.Summary.Add > 0:
		return "the plan also adds something", nil
	case j.r.Action.Begins() && j.r.Current.Edit.Before.Present, !j.r.Action.Begins() && !tfvars.Equal(platform.Values(j.r.Current.Edit.Before), platform.Values(j.r.Applied)):
		return "the plan also applies what was written into git by hand", nil
	case j.r.Action.Begins():
		return "", nil
	case j.r.Current.External != nil:
		return "Sutler cannot tell whether the root's code has changed since its last apply", nil
	}
	resource, err := j.Store.Resource(ctx, j.r.Resource)
	if err == nil && (resource.Partial || resource.Inputs != root.Inputs(j.Keys)) {
		return "the module or the platform team's values have changed since the last apply", nil
	}
	return "", err
}
