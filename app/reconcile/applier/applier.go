// Package applier says what the worker needs from whatever plans and applies a root. Each kind of applier is a package below
// this one. Nothing else has to know which kind a request has.
package applier

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Applier does the steps of a request that depend on who applies its root. Each may be repeated after a crash.
type Applier interface {
	// Plan gets the revision a plan for review. It runs beside the opening of the merge request.
	Plan(ctx context.Context, j *step.Job) (step.Result, error)
	// Land is for a revision that has every consent, and its root's lane. It starts the apply, or allows it to start.
	Land(ctx context.Context, j *step.Job) (step.Result, error)
	// Finish sees an apply that has begun through, until its result is recorded and main holds what was applied.
	Finish(ctx context.Context, j *step.Job) (step.Result, error)
	// Publish stores the outputs of a good apply, and closes the request.
	Publish(ctx context.Context, j *step.Job) (step.Result, error)
	// Poll records what the applier has done without telling Sutler. The forge's watcher calls it at each look, with no claim.
	Poll(ctx context.Context, j *step.Job) (step.Result, error)
}

// Set has one applier of each kind.
type Set struct {
	BuiltIn, External Applier
}

// For returns the request's applier. It is the only place that chooses one.
func (s Set) For(r *request.Request) Applier {
	if r.Current.External != nil {
		return s.External
	}
	return s.BuiltIn
}

// Choose records who applies the request's root, as sutler.hcl on main says. It returns Continue if that is no news.
func Choose(ctx context.Context, j *step.Job, guard step.Guard) (step.Result, error) {
	main, err := j.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	configured := main.Catalog.Applier(j.Request.Resource)
	if j.Request.Delegation().HasApplier(configured) {
		return step.Continue, nil
	}
	return step.Saved(j.Save(ctx, guard, func(r *request.Request) { r.Delegation().SetApplier(configured) }))
}
