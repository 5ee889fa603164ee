package reconcile

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

// publish is a step of its own, so that outputs which cannot be read just now never make a good
// apply look failed.
func (j *job) publish(ctx context.Context) error {
	defer j.discardWorkspace(ctx)
	var resource *request.Resource
	if rev := j.r.Current; !rev.Destroys() {
		outputs, err := j.outputs(ctx)
		if err != nil {
			return err
		}
		resource = &request.Resource{
			ID: j.r.Resource, Slot: j.r.Slot, Root: j.r.Root, Applied: rev.Edit.After.Text,
			Inputs: rev.Apply.Inputs, Backend: rev.Apply.Backend, Outputs: outputs, LastRequest: j.r.ID, AppliedAt: j.Now(),
		}
	}
	return j.Store.Publish(ctx, j.claim, resource, j.ifCurrent(func(r *request.Request) { r.Published(j.Now()) }))
}

func (j *job) outputs(ctx context.Context) ([]request.Output, error) {
	rn, root, err := j.appliedRun(ctx, newRunID(), config.PlanPhase)
	if err != nil {
		return nil, err
	}
	if err := j.Store.StartRun(ctx, j.claim, rn.id, store.OutputsRun, unchanged); err != nil {
		return nil, err
	}
	outputs, err := j.readOutputs(ctx, rn, root)
	if err != nil {
		return nil, errors.Join(err, j.Store.EndRun(ctx, j.claim, rn.id, request.Errored, rn.failure(), unchanged))
	}
	return root.Form.Kind.Publishable(outputs), j.Store.EndRun(ctx, j.claim, rn.id, request.Succeeded, store.Findings{}, unchanged)
}

func (j *job) readOutputs(ctx context.Context, rn *run, root *platform.Root) ([]request.Output, error) {
	ws := j.workspace()
	if !ws.Planned() { // The apply's own directory is gone.
		if err := ws.Prepare(root.Workspace(j.r.Slot, j.r.Current.Values().Text)); err != nil {
			return nil, err
		}
		if err := ws.Init(ctx, rn.env, rn); err != nil {
			return nil, err
		}
	}
	state, err := ws.ShowState(ctx, rn.env, rn)
	if err != nil {
		return nil, err
	}
	return plan.Outputs(state, &rn.secrets)
}
