package external

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// reportedPlan is a plan, read against main's rules and policies.
type reportedPlan struct {
	request.Plan
	run store.Reported
	// inputs are those of the commit, and upToDate says that its root is main's.
	inputs   string
	upToDate bool
	// objection is nil unless the plan would not do what was asked.
	objection *request.Hold
}

func (d *Reports) readPlan(
	ctx context.Context, j *step.Job, commit string, planJSON []byte, purpose store.RunPurpose,
) (p reportedPlan, err error) {
	done := d.decodeInTurn(planJSON)
	defer done()
	r := j.Request
	switch has, err := plan.HasEntry(planJSON, r.Slot.Variable, r.Slot.Key); {
	case err != nil:
		return p, fault.InvalidField("plan", "The plan cannot be used: %s.", err)
	case has == r.Current.Destroys():
		return p, fault.InvalidField("plan", "The plan was not made with this commit's %s. Check its var files.", r.Slot.File)
	}
	root, planned, err := roots(j, commit)
	if err != nil {
		return p, err
	}
	p.inputs, p.upToDate = planned.Inputs(j.Keys), upToDate(j, root, commit)
	in := assess.Input{Run: step.NewRunID(), JSON: planJSON, Code: []string{p.inputs}, Secrets: new(plan.Secrets), UnseenApplies: true}
	if purpose == store.PlanRun {
		in.Passing, err = j.Store.Landing(ctx, r, r.Current.Made.At)
		if err != nil {
			return p, err
		}
	}
	made, err := assess.Plan(ctx, j, root, in)
	if err != nil {
		return p, err
	}
	p.Plan = made.Plan
	line := "The platform team's pipeline reported this plan for commit " + commit + "."
	p.run = store.Reported{ID: in.Run, Purpose: purpose, Findings: made.Findings, Line: line}
	err = assess.Vet(ctx, j, root, made.Parsed)
	if hold, held := errors.AsType[*step.HoldError](err); held {
		p.objection = &request.Hold{Cause: hold.Cause, Message: hold.Message, At: j.Now()}
		return p, nil
	}
	return p, err
}

// roots returns the request's root on main, and at the commit that was planned.
func roots(j *step.Job, commit string) (onMain, planned *platform.Root, err error) {
	main, err := j.Source.Main()
	if err != nil {
		return nil, nil, err
	}
	at, err := j.Source.At(commit)
	if err != nil {
		return nil, nil, err
	}
	onMain, err = j.RootAt(main)
	if err != nil {
		return nil, nil, errRepoFault(err)
	}
	planned, err = j.RootAt(at)
	if err != nil {
		return nil, nil, errRepoFault(err)
	}
	return onMain, planned, nil
}

func errRepoFault(cause error) error { return fault.Conflict("%s", step.RepoFault(cause)) }

// readOutputs picks the resource's outputs from the state of its root.
func (d *Reports) readOutputs(j *step.Job, commit string, stateJSON []byte) (request.Outputs, error) {
	r := j.Request
	main, err := j.Source.Main()
	if err != nil {
		return request.Outputs{}, err
	}
	form, err := j.FormAt(main)
	if err != nil {
		return request.Outputs{}, errRepoFault(err)
	}
	done := d.decodeInTurn(stateJSON)
	defer done()
	state, err := plan.ParseState(stateJSON, new(plan.Secrets))
	if err != nil {
		return request.Outputs{}, fault.InvalidField("state",
			"This is not a state as `show -json` prints it. What `output -json` prints does not say which texts are secret.")
	}
	own := platform.SlotRoot(form, r.Slot, r.Root).Outputs(state, r.Resource.Kind, r.Slot)
	return request.Outputs{Commit: commit, Outputs: form.Kind.Publishable(own.Outputs), Withheld: own.Withheld}, nil
}

// decodeInTurn has large documents read one at a time, since each then takes several times its size. The caller calls done.
func (d *Reports) decodeInTurn(document []byte) (done func()) {
	if len(document) <= runner.LargeDocument {
		return func() {}
	}
	d.decoding.Lock()
	return d.decoding.Unlock
}
