package builtin

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Publish is a step of its own, so that outputs which cannot be read just now never make a good apply look failed.
func (a *Applier) Publish(ctx context.Context, j *step.Job) (step.Result, error) {
	defer a.DiscardWorkspace(ctx, j)
	p, withheld, err := a.readPublication(ctx, j)
	if err != nil {
		return step.Continue, err
	}
	published := func(r *request.Request) { r.Work().Published(withheld, j.Now()) }
	if _, err := j.Save(ctx, step.SameRevision, published, p.Publication, p.secrets); err != nil {
		return step.Continue, err
	}
	logOutput(ctx, j)
	return step.Moved, nil
}

// publication is all that is stored of an apply.
type publication struct {
	store.Publication
	secrets store.AppliedSecrets
}

// readPublication works out from the state what the apply has made. withheld names the outputs that hold the text of a secret.
func (a *Applier) readPublication(ctx context.Context, j *step.Job) (p publication, withheld []string, err error) {
	r, rev := j.Request, j.Request.Current
	if rev.Destroys() && !r.Slot.Traits().SharesRoot {
		return p, nil, nil // The root has gone with its only resource.
	}
	root, state, err := a.appliedState(ctx, j)
	if err != nil {
		return p, nil, fmt.Errorf("read the applied state: %w", err)
	}
	p.Neighbours, err = appliedNeighbours(ctx, j, root, state)
	if err != nil {
		return p, nil, err
	}
	p.Leases, err = j.LeasesAfter(ctx, root.Form)
	if err != nil {
		return p, nil, err
	}
	own := root.Slot.Outputs(state, r.Resource.Kind, r.Slot)
	if !rev.Destroys() {
		p.secrets = store.AppliedSecrets{File: rev.Edit.After, Outputs: a.Host.Vault.SealOutputs(r.Root, state.SecretOutputs)}
		objects := slot.OwnAddresses(root.Objects(r.MadeVersions()...), assess.Addresses(state))
		p.Resource = &request.Resource{
			ID: r.Destination(), Slot: r.DestinationSlot(), Root: r.Root, Applied: rev.Edit.After.Text,
			Inputs: rev.Apply.Inputs, Backend: rev.Apply.Backend, Partial: rev.Plan.Partial, Objects: new(len(objects)),
			Outputs: root.Form.Kind.Publishable(own.Outputs), LastRequest: r.ID, AppliedAt: j.Now(),
		}
	}
	return p, own.Withheld, nil
}

// appliedState reads the state in a run of its own, and scrubs the apply's log of the secrets that the apply has made.
func (a *Applier) appliedState(ctx context.Context, j *step.Job) (*platform.Root, plan.State, error) {
	apply := j.Request.Current.Apply
	root, err := appliedRoot(ctx, j, apply)
	if err != nil {
		return nil, plan.State{}, err
	}
	rn, err := a.startOutputsRun(ctx, j, root)
	if err != nil {
		return nil, plan.State{}, err
	}
	state, err := readState(ctx, j.Request, rn, root)
	if err != nil {
		_, endErr := rn.Fail(ctx)
		return nil, plan.State{}, errors.Join(err, endErr)
	}
	scrubErr := rn.ScrubLog(ctx, apply.Run)
	_, endErr := j.Save(ctx, step.Always, nil, store.RunEnd{ID: rn.ID, Result: request.Succeeded})
	return root, state, errors.Join(scrubErr, endErr)
}

func (a *Applier) startOutputsRun(ctx context.Context, j *step.Job, root *platform.Root) (*enginerun.Run, error) {
	rn, err := a.Host.Logged(ctx, j, step.NewRunID(), root)
	if err != nil {
		return nil, err
	}
	if err := rn.LearnSavedPlan(ctx); err != nil {
		return nil, err
	}
	if err := rn.LoadCredentials(ctx, config.PlanPhase); err != nil {
		return nil, err
	}
	_, err = j.Save(ctx, step.Always, nil, store.RunStart{ID: rn.ID, Purpose: store.OutputsRun})
	return rn, err
}

func readState(ctx context.Context, r *request.Request, rn *enginerun.Run, root *platform.Root) (plan.State, error) {
	if !rn.Workspace.Planned() { // The apply's own directory is gone.
		spec, _, err := workDirectory(r, root)
		if err != nil {
			return plan.State{}, err
		}
		if err := rn.Init(ctx, spec); err != nil {
			return plan.State{}, err
		}
	}
	return rn.ReadState(ctx, rn)
}

// appliedNeighbours returns the root's other resources that the apply has brought up to date: it applied all that main holds.
func appliedNeighbours(ctx context.Context, j *step.Job, root *platform.Root, state plan.State) ([]request.Resource, error) {
	r, applied := j.Request, root.From
	if r.Current.Plan.Partial {
		return nil, nil
	}
	var changed []request.Resource
	for _, kind := range root.Slot.Kinds() {
		stored, err := j.Store.AllChecked(ctx, j.ResourcesOfKind(kind))
		if err != nil {
			return nil, err
		}
		for _, was := range stored {
			is := applied.Locate(was.Resource)
			held, err := applied.ReadSlot(is.Slot)
			if err != nil || !held.Present || is.ID == r.Resource || is.Root != r.Root {
				continue
			}
			wasBehind := is.Applied != held.Text || is.Inputs != r.Current.Apply.Inputs || is.Partial
			if wasBehind {
				is.Objects = nil // It may have more or fewer now.
			}
			if wasBehind || len(was.Drift.Changes) > 0 {
				is.AppliedAt = j.Now()
			}
			is.Applied, is.Partial = held.Text, false
			is.Inputs, is.Backend = r.Current.Apply.Inputs, r.Current.Apply.Backend
			is.Outputs = applied.Catalog.Kind(kind).Publishable(root.Slot.Outputs(state, kind, is.Slot).Outputs)
			if !reflect.DeepEqual(is, was.Resource) || was.Drift.Failure != nil {
				changed = append(changed, is)
			}
		}
	}
	return changed, nil
}
