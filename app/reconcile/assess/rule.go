package assess

import (
	"cmp"
	"context"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// addRule names the rule that approves the plan, or says why one that is meant for such requests does not.
func (a assessor) addRule(ctx context.Context, p *request.Plan) error {
	r := a.Request
	rule, outOfBounds := a.root.Form.RuleFor(a.root.Environment, r.Action, platform.Values(r.Current.Edit.After))
	if r.Source.Expiry != "" {
		rule, outOfBounds = settings.ExpiryRule, ""
	}
	replaces := a.root.Environment.ReplacedBy(rule, r.Resource, r.Action)
	if rule == "" || r.Source.Extension || !p.Demands.AnyReplaced(replaces) {
		return nil
	}
	why, err := a.doesMore(ctx)
	if err != nil {
		return err
	}
	if outOfBounds != "" {
		why = outOfBounds + " is outside the rule's limits"
	}
	why = cmp.Or(r.Review().NeedsPerson(p), why)
	if why != "" {
		p.WhyNoRule = "The rule " + rule + " does not approve it automatically, because " + why + "."
		return nil
	}
	p.Rule, p.RuleReplaces = rule, replaces
	return nil
}

// doesMore says how the plan of the resource's own objects may go beyond the change of its values, or is "". It follows "because".
func (a assessor) doesMore(ctx context.Context) (string, error) {
	r := a.Request
	switch {
	case a.parsed.UndoesDrift:
		return "the plan also undoes a change that was made outside Sutler", nil
	case r.Source.Expiry != "" && a.parsed.Summary.Add > 0:
		return "the plan also adds something", nil
	case editedByHand(r):
		return "the plan also applies an edit that someone made in the repository by hand", nil
	case r.Action.Begins():
		return "", nil
	case a.in.UnseenApplies:
		return "Sutler cannot tell whether the platform team's code has changed since the last apply", nil
	}
	resource, err := a.Store.Resource(ctx, r.Resource)
	if err != nil {
		return "", err
	}
	if resource.Partial || resource.Inputs != a.root.Inputs(a.Keys) {
		return "the module or the platform team's values have changed since the last apply", nil
	}
	return "", nil
}

// editedByHand reports that the revision starts from other values than were last applied.
func editedByHand(r *request.Request) bool {
	before := r.Current.Edit.Before
	if r.Action.Begins() {
		return before.Present
	}
	return !platform.SameInputs(before, r.Applied)
}
