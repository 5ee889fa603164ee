package reconcile

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// publish is a step of its own, so that outputs which cannot be read just now never make a good
// apply look failed.
func (j *job) publish(ctx context.Context) error {
	if j.r.Current.External != nil {
		return j.publishReported(ctx)
	}
	defer j.discardWorkspace(ctx)
	rev := j.r.Current
	var state plan.State
	var resource *request.Resource
	var neighbours []request.Resource
	var leases []request.Lease
	var objects int
	if !rev.Destroys() || j.r.Slot.Shared() {
		root, whole, err := j.state(ctx)
		if err == nil {
			neighbours, err = j.neighbours(ctx, root, whole)
		}
		if err == nil {
			leases, err = j.leases(ctx, root.Form)
		}
		if err != nil {
			return err
		}
		state, objects = whole, len(j.own(root, addressesIn(whole)))
		if root.Form.Shared != nil {
			state = whole.Entry(root.Form.Shared.Output, j.r.Slot.Key)
		}
		state.Outputs = root.Form.Kind.Publishable(state.Outputs)
	}
	if !rev.Destroys() {
		resource = &request.Resource{
			ID: j.r.Resource, Slot: j.r.Slot, Root: j.r.Root, Applied: rev.Edit.After.Text,
			Inputs: rev.Apply.Inputs, Backend: rev.Apply.Backend, Partial: rev.Plan.Partial, Objects: &objects,
			Outputs: state.Outputs, LastRequest: j.r.ID, AppliedAt: j.Now(),
		}
	}
	err := j.Store.Publish(ctx, j.claim, store.Publication{Resource: resource, Leases: leases, Neighbours: neighbours}, j.ifCurrent(func(r *request.Request) { r.Published(state.Withheld, j.Now()) }))
	if err == nil {
		j.logOutput(ctx)
	}
	return err
}

// state reads the applied state, and scrubs the apply's log of the secrets that it generated.
func (j *job) state(ctx context.Context) (*platform.Root, plan.State, error) {
	rn, root, err := j.appliedRun(ctx, newRunID())
	if err == nil {
		err = j.equip(ctx, rn, config.PlanPhase)
	}
	if err == nil {
		err = j.Store.StartRun(ctx, j.claim, rn.id, store.OutputsRun, unchanged)
	}
	if err != nil {
		return nil, plan.State{}, err
	}
	state, err := j.readState(ctx, rn, root)
	if err != nil {
		_, failure := j.failRun(ctx, rn)
		return nil, plan.State{}, errors.Join(err, failure)
	}
	return root, state, errors.Join(
		j.Store.ScrubLog(ctx, j.r.Current.Apply.Run, rn.secrets.Scrub),
		j.Store.EndRun(ctx, j.claim, rn.id, request.Succeeded, store.Findings{}, unchanged))
}

func (j *job) readState(ctx context.Context, rn *run, root *platform.Root) (plan.State, error) {
	ws := rn.workspace
	if !ws.Planned() { // The apply's own directory is gone.
		if err := j.prepare(rn, root); err != nil {
			return plan.State{}, err
		}
		if err := ws.Init(ctx, rn.env, rn); err != nil {
			return plan.State{}, err
		}
	}
	state, err := ws.ShowState(ctx, rn.env, rn)
	if err != nil {
		return plan.State{}, err
	}
	return plan.ParseState(state, &rn.secrets)
}
