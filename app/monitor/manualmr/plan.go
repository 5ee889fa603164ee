package manualmr

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Workspace names the work directory of its plans.
const Workspace = "by-hand"

// Planner plans what reviewers have allowed. Like drift checks, these plans go one at a time, and take no worker from a request.
type Planner struct {
	*step.Env
	Host *enginerun.Host
	// Environments are the only ones that it plans in. None means all.
	Environments []string
}

// PlanNext plans one root of one merge request, and reports whether there was one.
func (p Planner) PlanNext(ctx context.Context) (bool, error) {
	due, err := p.Store.TakeManualMRRoot(ctx, p.Environments, p.Now().Add(4*p.Host.Runner.Limits().PlanLimit))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	outcome := p.plan(ctx, due)
	if ctx.Err() != nil { // The server is stopping, and the root is left to the next one.
		return false, p.Store.EndManualMRRoot(context.WithoutCancel(ctx), due, nil)
	}
	if err := p.Store.EndManualMRRoot(ctx, due, &outcome); err != nil {
		return true, err
	}
	if mr, err := p.Store.ManualMR(ctx, due.Number); err != nil || mr.Planning() {
		return true, err
	}
	return true, report(ctx, p.Env, due.Number)
}

// plan plans the newest main with the allowed commit merged in.
func (p Planner) plan(ctx context.Context, due store.DueRoot) store.ManualMROutcome {
	all := func(impact store.Impact, failure *plan.Diagnostic) store.ManualMROutcome {
		return store.ManualMROutcome{Impacts: slices.Repeat([]store.Impact{impact}, len(due.Resources)), Failure: failure}
	}
	if mr, err := p.Store.ManualMR(ctx, due.Number); err == nil && !p.Repo.Has(due.Head) {
		_, _ = p.Forge.Head(ctx, mr.Branch) // Another node has seen the push. Without the commit, the merge below fails.
	}
	first := request.Resource{ID: due.Resources[0], Slot: due.Slot, Root: due.ID}
	merge, err := tryMerge(p.Env, due.Head)
	if err != nil {
		return all(store.Unplanned, enginerun.Explain(ctx, p.Log, err, first.ID))
	}
	if !merge.main.RunsEngine(first.ID) {
		const why = "Sutler does not plan this root module, because an external applier (Atlantis or CI) does"
		return all(store.Unplanned, &plan.Diagnostic{Summary: why})
	}
	merged := merge.merged
	alone := !due.Slot.Traits().SharesRoot
	if held, err := merged.ReadSlot(due.Slot); alone && err == nil && !held.Present {
		return all(store.Orphaned, nil) // Without its values there is no root to plan.
	}
	parsed, failure := p.Host.PlanCommit(ctx, p.Log, merged, first, Workspace)
	switch {
	case failure != nil:
		return all(store.Unplanned, failure)
	case alone:
		return store.ManualMROutcome{Impacts: []store.Impact{impactOf(parsed.Changes, len(parsed.Existing) > 0)}, Changes: parsed.Changes}
	}
	return store.ManualMROutcome{Impacts: p.impacts(ctx, merged, due.Resources, parsed.Changes), Changes: parsed.Changes}
}

// impacts shares the changes to a root out among its resources. One more impact stands for any that are left over.
func (p Planner) impacts(ctx context.Context, merged *platform.Snapshot, ids []request.ResourceID, changes []plan.Change) []store.Impact {
	var impacts []store.Impact
	rest := slices.Clone(changes)
	for _, id := range ids {
		var own []plan.Change
		stored, err := p.Store.Resource(ctx, id)
		if kind := merged.Catalog.Kind(id.Kind); err == nil && kind != nil && kind.Fault(id.Environment) == nil {
			next, _ := merged.ReadSlot(merged.Locate(stored).Slot) // The root has been planned, so its files can be read.
			objects := merged.Objects(id, stored.Slot, request.Holding(stored.Applied), next)
			own = slot.OwnChanges(objects, rest)
			rest = slices.DeleteFunc(rest, func(c plan.Change) bool { return objects.Owns(c.Address) })
		}
		impacts = append(impacts, impactOf(own, true))
	}
	if len(rest) > 0 {
		exists := slices.ContainsFunc(rest, func(c plan.Change) bool { return c.Verb != plan.Create })
		impacts = append(impacts, impactOf(rest, exists))
	}
	return impacts
}

// impactOf sums up changes, of which the most alarming comes first.
func impactOf(changes []plan.Change, exists bool) store.Impact {
	switch {
	case len(changes) == 0:
		return store.Unchanged
	case changes[0].Verb == plan.Destroy:
		return store.Destroyed
	case changes[0].Verb == plan.Replace:
		return store.Replaced
	case exists:
		return store.Updated
	}
	return store.Created
}
