package external

import (
	"context"
	"errors"
	"sync"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Reports takes what an external applier's pipeline sends. It runs no engine, and keeps no plan or state: it reads them in memory.
// Its errors are faults. A commit that is none of Sutler's is not found.
type Reports struct {
	env *step.Env
	// decoding is held while a large plan or state is read.
	decoding sync.Mutex
}

// NewReports works on any node, also on one that runs no worker.
func NewReports(env *step.Env) *Reports { return &Reports{env: env} }

// Plan takes a plan for review.
func (d *Reports) Plan(ctx context.Context, root request.RootID, commit string, planJSON []byte) (request.Request, error) {
	j, err := d.jobFor(ctx, root, commit, false)
	if err != nil {
		return *j.Request, err
	}
	if j.Request.Current.Apply != nil {
		return *j.Request, errApplied(j.Request)
	}
	p, err := d.readPlan(ctx, j, commit, planJSON, store.PlanRun)
	if err != nil {
		return *j.Request, err
	}
	return saveReport(ctx, j, notBeingApplied, func(r *request.Request) {
		if p.objection != nil {
			r.Delegation().ApplierPlanRefused(*p.objection)
		} else {
			r.Delegation().ApplierPlanned(p.Plan, p.inputs)
		}
	}, p.run)
}

// Gate returns nil only for the approved plan, in its turn, and then records that its apply has begun.
// Another plan goes to review in its place.
func (d *Reports) Gate(ctx context.Context, root request.RootID, commit string, planJSON []byte, by request.Act) (request.Request, error) {
	j, err := d.jobFor(ctx, root, commit, true)
	if err != nil {
		return *j.Request, err
	}
	p, err := d.readPlan(ctx, j, commit, planJSON, store.FinalPlanRun)
	if err != nil {
		return *j.Request, err
	}
	if _, err := assess.StillApproved(ctx, j); err != nil { // If an approval has stopped counting, the guard below refuses.
		return *j.Request, err
	}
	pause, err := j.Pause(ctx)
	if err != nil {
		return *j.Request, err
	}
	if rev := j.Request.Current; rev.Apply != nil {
		if rev.Apply.Result == request.Running && rev.External.Gated && rev.Plan.Covers(p.Plan) {
			return *j.Request, nil // The first answer may have been lost. The engine applies a saved plan only once.
		}
		return *j.Request, errApplied(j.Request)
	}
	run, apply := reportedApply(commit, "The pipeline was allowed to apply the approved plan")
	var refusal string
	r, err := saveReport(ctx, j, authorized, func(r *request.Request) {
		switch {
		case pause != nil:
			r.Work().PauseFor(pause, j.Now())
		case !p.upToDate:
			r.Delegation().RevokeAuthorization()
			refusal = "The root module has changed on the main branch since this commit. Plan the newest commit. "
		case p.objection != nil:
			r.HoldFor(*p.objection)
		default:
			if replaced := r.Delegation().ApplierAtGate(p.Plan, p.inputs, apply, by); replaced {
				refusal = "This is not the approved plan, so the request has gone back to review with this plan. "
			}
		}
	}, p.run, run)
	switch {
	case errors.Is(err, store.ErrFrozen):
		return r, fault.Conflict("Request %s may not be applied now. A freeze has just begun.", r.ID)
	case err != nil:
		return r, err
	case r.Current.Apply == nil:
		return r, fault.Conflict("Request %s may not be applied. %s%s", r.ID, refusal, r.Wording().WaitingForInLog())
	}
	return r, nil
}

// Result takes the end of an apply.
func (d *Reports) Result(ctx context.Context, root request.RootID, commit string, succeeded bool, by request.Act) (request.Request, error) {
	j, err := d.jobFor(ctx, root, commit, false)
	if succeeded && fault.Is(err, fault.KindConflict) && j.Request.Current.External != nil {
		if _, err := j.Save(ctx, step.Always, func(r *request.Request) { r.Delegation().AppliedAstray(commit, by) }); err != nil {
			return *j.Request, err
		}
	}
	if err != nil || j.Request.Closed != nil {
		return *j.Request, err
	}
	run, apply := reportedApply(commit, "The pipeline reported the result")
	ended := func(r *request.Request) {
		r.Delegation().ApplierEnded(apply, succeeded, "The pipeline's own log says why.", by)
	}
	return saveReport(ctx, j, stillAwaited, ended, run)
}

// Outputs takes the state that an apply has left. The resource's outputs are published once the request is done, or at once if it is.
func (d *Reports) Outputs(ctx context.Context, root request.RootID, commit string, stateJSON []byte) (request.Request, error) {
	j, err := d.jobFor(ctx, root, commit, false)
	if err != nil {
		return *j.Request, err
	}
	outputs, err := d.readOutputs(j, commit, stateJSON)
	if err != nil {
		return *j.Request, err
	}
	_, err = saveReport(ctx, j, stillAwaited, func(r *request.Request) { r.Delegation().ApplierSentOutputs(outputs) })
	if closed := fault.Is(err, fault.KindConflict); closed {
		err = j.Store.SetOutputs(ctx, j.Request, outputs.Outputs)
	}
	return *j.Request, err
}

// jobFor returns the job for a report on the commit, once Sutler has done its own part. Beside an error, the job still has
// the request that was found, if any.
func (d *Reports) jobFor(ctx context.Context, root request.RootID, commit string, atGate bool) (*step.Job, error) {
	r, err := d.find(ctx, root, commit, atGate)
	if err != nil {
		return d.env.Unclaimed(r), err
	}
	r, err = d.caughtUp(ctx, r)
	j := d.env.Unclaimed(r)
	switch {
	case err != nil:
		return j, err
	case r.Current.External == nil:
		return j, fault.Conflict("Sutler applies request %s itself.", r.ID)
	case applies(&r, commit):
		return j, nil
	case r.Closed != nil || r.Current.Apply != nil || !carries(j, commit):
		return j, fault.Conflict("Commit %.8s is not the one that request %s waits for. %s", commit, r.ID, r.Wording().WaitingForInLog())
	}
	return j, nil
}

// saveReport returns the request as it was found if it cannot save.
func saveReport(
	ctx context.Context, j *step.Job, guard step.Guard, change func(*request.Request), runs ...store.Reported,
) (request.Request, error) {
	r, err := j.Save(ctx, guard, change, store.ReportedRuns(runs))
	if err != nil {
		return *j.Request, err
	}
	return r, nil
}

// stillAwaited is the step.Guard of a report. A hold does not fail it, since a new plan can end one.
func stillAwaited(seen, now *request.Request) error {
	if now.Closed != nil || now.Current.Number != seen.Current.Number || now.Current.External == nil {
		return fault.Conflict("Request %s has just changed. %s", now.ID, now.Wording().WaitingForInLog())
	}
	return nil
}

// notBeingApplied is the step.Guard of a plan for review.
func notBeingApplied(seen, now *request.Request) error {
	if err := stillAwaited(seen, now); err != nil {
		return err
	}
	if now.Current.Apply != nil || now.Current.Cleared {
		return errApplied(now)
	}
	return nil
}

// authorized is the step.Guard of the gate.
func authorized(seen, now *request.Request) error {
	if err := stillAwaited(seen, now); err != nil {
		return err
	}
	if !now.Delegation().ApplyAuthorized() {
		return fault.Conflict("Request %s may not be applied now. %s", now.ID, now.Wording().WaitingForInLog())
	}
	return nil
}

func errApplied(r *request.Request) error {
	return fault.Conflict("The apply of request %s has begun already. %s", r.ID, r.Wording().WaitingForInLog())
}
