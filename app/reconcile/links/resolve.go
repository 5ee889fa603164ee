// Package links is the worker's part in references: it fills fields in with other resources' outputs, checks that those are still
// current before a request lands, and keeps what is in use from being deleted.
package links

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Resolve is the step of a request that depends on another resource just now.
func Resolve(ctx context.Context, j *step.Job) (step.Result, error) {
	if j.Request.Unresolved() {
		return fillIn(ctx, j)
	}
	result, err := AwaitOthers(ctx, j)
	if result == step.Continue {
		return step.Moved, err
	}
	return result, err
}

// fillIn gives the pending fields their values, once all of those are known.
func fillIn(ctx context.Context, j *step.Job) (step.Result, error) {
	linking := j.Request.Current.Linking
	taken := map[string]json.RawMessage{}
	maps.Copy(taken, linking.Taken)
	for _, link := range linking.Pending {
		target, err := j.Store.Target(ctx, link.To)
		if err != nil {
			return step.Continue, err
		}
		if team := target.ID.Team; team != j.Request.Resource.Team && !j.Request.SharedBy(team) {
			return step.Continue, errNewOwner(link, team)
		}
		if target.Coming() && target.Open.Current.Plan == nil {
			return step.Blocked, nil
		}
		value, err := outputOf(ctx, j, link, target)
		if err != nil {
			return step.Continue, err
		}
		if value == nil {
			return awaitApply(ctx, j)
		}
		taken[link.Field] = value
	}
	values, err := render(ctx, j, taken)
	if err != nil {
		return step.Continue, err
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().Resolved(values, taken, j.Now()) }))
}

func awaitApply(ctx context.Context, j *step.Job) (step.Result, error) {
	if j.Request.AwaitsTargetApply() {
		return step.Blocked, nil
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().AwaitTargetApply() }))
}

// outputOf returns the output that a link takes. Of a resource that is being created, that is what its plan says, or nil if
// only its apply will tell.
func outputOf(ctx context.Context, j *step.Job, link request.Link, target store.Target) (json.RawMessage, error) {
	if target.Coming() {
		findings, err := j.Store.Findings(ctx, target.Open.Current.Plan.Run)
		planned, _ := request.FindOutput(findings.Outputs, link.Output)
		return planned.Value, err
	}
	if target.Resource == nil {
		return nil, step.Hold(request.HoldLink, "It uses "+link.To.String()+", which does not exist any more, or was never created.")
	}
	output, published := target.Resource.Output(link.Output)
	if !published {
		return nil, step.Hold(request.HoldLink, request.WhyNoOutput(link))
	}
	return output.Value, nil
}

// render returns the revision's values with those outputs in their fields, if the module's rules accept them.
func render(ctx context.Context, j *step.Job, taken map[string]json.RawMessage) (request.Content, error) {
	if err := j.Forge.Fetch(ctx); err != nil {
		return request.Content{}, err
	}
	root, err := j.RootOnMain()
	if err != nil {
		return request.Content{}, err
	}
	values, err := j.Values()
	if err != nil {
		return request.Content{}, err
	}
	form, asked := root.Form, j.Request.Current.Edit.After
	form.Cancel, form.Linked = ctx.Done(), map[string]forms.Linked{}
	for _, link := range asked.Links() {
		if value := taken[link.Field]; value != nil {
			form.Linked[link.Field] = forms.Linked{Link: link, Value: value}
		}
	}
	verdict := form.Check(values, forms.JSON{})
	if err := ctx.Err(); err != nil {
		return request.Content{}, err
	}
	if len(verdict.Problems) > 0 {
		problem := verdict.Problems[0]
		return request.Content{}, step.Hold(request.HoldLink, "With the output that it uses, the rules for this type of resource do not accept "+
			cmp.Or(problem.Field, "the values")+". "+problem.Message)
	}
	rendered, err := form.Render(asked, verdict.Values)
	if err != nil {
		return request.Content{}, err
	}
	return rendered, checkCapacity(ctx, j, root.From, rendered)
}

// checkCapacity holds a request whose outputs make it ask for more than is free. It has been admitted only with its earlier values.
func checkCapacity(ctx context.Context, j *step.Job, main *platform.Snapshot, values request.Content) error {
	demand := platform.DemandOf(j.Request)
	capacities := main.Capacities(demand.Resource, demand.Slot)
	if len(capacities) == 0 {
		return nil
	}
	inUse, err := j.Store.CapacityUsage(ctx, demand.Resource.Environment, settings.CountedKinds(capacities...))
	if err != nil {
		return err
	}
	ledgers := main.Ledgers(demand.Resource.Environment, capacities, inUse)
	before, _ := platform.CheckCapacity(ledgers, demand)
	demand.Values = values
	after, shortage := platform.CheckCapacity(ledgers, demand)
	asksTheSame := slices.EqualFunc(before, after, func(a, b platform.Pool) bool { return a.Asked == b.Asked })
	if shortage == nil || asksTheSame {
		return nil
	}
	return step.Hold(request.HoldLink, shortage.Error())
}
