// Package builtin is the applier that runs the engine itself: it plans, merges, applies the saved plan and reads the outputs.
package builtin

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Applier implements applier.Applier on this node.
type Applier struct {
	Host *enginerun.Host
	// InitAdvice is added to the hold of a request whose providers or modules cannot be installed.
	InitAdvice string
	// Node names this node, whose work directory an apply runs in.
	Node string
	// LostAfter is how long another node may be silent before its applies count as interrupted.
	LostAfter time.Duration
	// Overdue, which may be nil, is closed when a stopping server has to ask its applies to stop.
	Overdue <-chan struct{}
}

// Poll finds nothing, since this applier does nothing without a worker.
func (a *Applier) Poll(context.Context, *step.Job) (step.Result, error) { return step.Continue, nil }

// workspace is the request's work directory, for what runs no engine.
func (a *Applier) workspace(j *step.Job) *runner.Workspace {
	return a.Host.Runner.Workspace(string(j.Request.ID))
}

// DiscardWorkspace removes the request's work directory. That is not worth failing a step for: the next run replaces it.
func (a *Applier) DiscardWorkspace(ctx context.Context, j *step.Job) {
	if err := a.workspace(j).Remove(); err != nil {
		j.Log.WarnContext(ctx, "work directory not removed", "request", j.Request.ID, "error", err)
	}
}

// workDirectory returns the work directory for the request's current revision, and how that has to be planned.
func workDirectory(r *request.Request, root *platform.Root) (runner.Spec, runner.Scope, error) {
	values, scope := r.Current.Edit.After, runner.Scope{}
	if r.Current.Destroys() {
		values, scope = root.Slot.Deletion(r.Current.Removed)
	}
	spec, err := root.WithValues(values)
	return spec, scope, err
}
