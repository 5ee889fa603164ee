package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

const trialWorkspace = "by-hand"

// PlanReleased plans one root of a merge request that a reviewer has released, and reports whether there was one. Like drift checks, these
// plans go one at a time, and take no worker from a request.
func (in Inspector) PlanReleased(ctx context.Context) (bool, error) {
	due, err := in.Store.TakeTrialRoot(ctx, in.Environments, in.Now().Add(4*in.Runner.Limits().PlanLimit))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	outcome := in.try(ctx, due)
	if ctx.Err() != nil {
		return false, in.Store.EndTrialRoot(context.WithoutCancel(ctx), due, nil)
	}
	if err := in.Store.EndTrialRoot(ctx, due, &outcome); err != nil {
		return true, err
	}
	if t, err := in.Store.Trial(ctx, due.Number); err != nil || t.Planning() {
		return true, err
	}
	return true, in.reportTrial(ctx, due.Number)
}

// try plans the newest main with the released commit merged in, with the credentials for planning and a state that it can only read.
func (in Inspector) try(ctx context.Context, due store.DueRoot) store.TrialOutcome {
	all := func(fate store.Fate, failure *plan.Diagnostic) store.TrialOutcome {
		return store.TrialOutcome{Fates: slices.Repeat([]store.Fate{fate}, len(due.Resources)), Failure: failure}
	}
	if t, err := in.Store.Trial(ctx, due.Number); err == nil && !in.Repo.Has(due.Head) {
		_, _ = in.Forge.Head(ctx, t.Branch) // Another node has seen the push. Without the commit, the next line fails.
	}
	main, merged, _, err := in.asMerged(due.Head)
	if err == nil && main.Catalog.Applier(due.Resources[0]) != nil {
		err = &holdError{message: "Its root has an external applier"}
	}
	if err != nil {
		return all(store.Unplanned, in.diagnostic(ctx, err, due.Resources[0]))
	}
	if slot, err := merged.Slot(due.Slot); err == nil && !slot.Present && !due.Slot.Shared() {
		return all(store.Orphaned, nil)
	}
	parsed, failure := in.planAt(ctx, merged, request.Resource{ID: due.Resources[0], Slot: due.Slot, Root: due.ID}, trialWorkspace)
	switch {
	case failure != nil:
		return all(store.Unplanned, failure)
	case !due.Slot.Shared():
		return store.TrialOutcome{Fates: []store.Fate{fateOf(parsed.Changes, len(parsed.Existing) > 0)}, Changes: parsed.Changes}
	}
	outcome, rest := store.TrialOutcome{Changes: parsed.Changes}, slices.Clone(parsed.Changes)
	for _, id := range due.Resources {
		var own []plan.Change
		stored, err := in.Store.Resource(ctx, id)
		if kind := merged.Catalog.Kind(id.Kind); err == nil && kind != nil && kind.Fault(id.Environment) == nil && kind.Shared[id.Environment] != nil {
			next, _ := merged.Slot(merged.Placed(stored).Slot) // The root has been planned, so its files can be read.
			holding := kind.Shared[id.Environment].Holding(stored.Slot.Key, request.Holding(stored.Applied), next)
			own = slices.DeleteFunc(slices.Clone(rest), func(c plan.Change) bool { return !holding.Owns(c.Address) })
			rest = slices.DeleteFunc(rest, func(c plan.Change) bool { return holding.Owns(c.Address) })
		}
		outcome.Fates = append(outcome.Fates, fateOf(own, true))
	}
	if len(rest) > 0 {
		outcome.Fates = append(outcome.Fates, fateOf(rest, slices.ContainsFunc(rest, func(c plan.Change) bool { return c.Verb != plan.Create })))
	}
	return outcome
}

// fateOf takes changes with the most alarming first.
func fateOf(changes []plan.Change, exists bool) store.Fate {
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
