package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Plan makes the plan that reviewers read. It runs on main plus the edit, and takes no lock on the state.
func (a *Applier) Plan(ctx context.Context, j *step.Job) (step.Result, error) {
	defer a.DiscardWorkspace(ctx, j)
	root, err := a.rootOnMain(j)
	if err != nil {
		return step.Continue, err
	}
	return step.Moved, a.plan(ctx, j, root, store.PlanRun, func(r *request.Request, p request.Plan) { r.Work().Planned(p) })
}

// rootOnMain returns the request's root, if this host may run it and the revision still fits main.
func (a *Applier) rootOnMain(j *step.Job) (*platform.Root, error) {
	root, err := j.RootOnMain()
	if err != nil {
		return nil, err
	}
	if err := a.Host.CheckRoot(root); err != nil {
		return nil, err
	}
	return root, j.CheckSlot(root.From)
}

// plan runs the engine and, if the plan is usable, records it through accept. The saved plan stays in the work directory.
func (a *Applier) plan(
	ctx context.Context, j *step.Job, root *platform.Root, purpose store.RunPurpose, accept func(*request.Request, request.Plan),
) error {
	root.Form.Cancel = ctx.Done()
	rn, err := a.startPlanRun(ctx, j, root, purpose)
	if err != nil {
		return err
	}
	made, err := a.makePlan(ctx, j, rn, root, purpose)
	if err != nil {
		return endFailedPlanRun(ctx, j, rn, err)
	}
	objection := assess.Vet(ctx, j, root, made.Parsed)
	// The run is ended even if its plan is of no use any more.
	_, err = j.Save(ctx, step.Always, func(r *request.Request) {
		if objection == nil && step.SameRevision(j.Request, r) == nil {
			accept(r, made.Plan)
		}
	}, store.RunEnd{ID: rn.ID, Result: request.Succeeded, Findings: made.Findings})
	return errors.Join(objection, err)
}

// startPlanRun records the run. It also reserves the real-world names again, since the platform's values that go into them
// may have changed since the request was submitted.
func (a *Applier) startPlanRun(ctx context.Context, j *step.Job, root *platform.Root, purpose store.RunPurpose) (*enginerun.Run, error) {
	values, err := j.Values()
	if err != nil {
		return nil, err
	}
	names := root.Form.Check(values, forms.JSON{}).Names
	if len(names) == 0 {
		names = j.Request.Current.Names
	}
	rn, err := a.Host.Logged(ctx, j, step.NewRunID(), root)
	if err != nil {
		return nil, err
	}
	if err := rn.LoadCredentialsOrHold(ctx, config.PlanPhase); err != nil {
		return nil, err
	}
	if err := rn.CheckTeamSecrets(); err != nil && !j.Request.Forgets() {
		return nil, err
	}
	_, err = j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().Reserve(names) }, store.RunStart{ID: rn.ID, Purpose: purpose})
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return nil, step.Hold(request.HoldConflict, fmt.Sprintf("The %s belongs to another resource.", taken.UniqueName))
	}
	return rn, err
}

// makePlan runs the engine, and seals and judges its plan. It stops as soon as nobody wants that plan any more.
func (a *Applier) makePlan(
	ctx context.Context, j *step.Job, rn *enginerun.Run, root *platform.Root, purpose store.RunPurpose,
) (assess.Assessment, error) {
	ctx, stop := untilStale(ctx, j)
	defer stop()
	in, err := a.runEngine(ctx, j, rn, root)
	if err != nil {
		return assess.Assessment{}, err
	}
	if err := checkValuesRead(j, root, in.JSON); err != nil {
		return assess.Assessment{}, err
	}
	if purpose == store.PlanRun && j.Request.Slot.Traits().SharesRoot { // A final plan holds the lane, so nothing lands meanwhile.
		in.Passing, err = j.Store.Landing(ctx, j.Request, j.Began)
		if err != nil {
			return assess.Assessment{}, err
		}
	}
	installed, err := rn.Workspace.Resolved()
	if err != nil {
		return assess.Assessment{}, fmt.Errorf("read what the engine has installed: %w", err)
	}
	in.Run, in.Secrets = rn.ID, &rn.Secrets
	in.Code = slices.Concat(installed, []string{root.Inputs(j.Keys)})
	made, err := assess.Plan(ctx, j, root, in)
	if err != nil {
		return assess.Assessment{}, err
	}
	made.Plan.Warnings = append(made.Plan.Warnings, rn.PlanWarnings()...) // Only now does the run know the plan's secrets.
	return made, nil
}

// runEngine saves a plan in the work directory, in the way that the revision calls for.
func (a *Applier) runEngine(ctx context.Context, j *step.Job, rn *enginerun.Run, root *platform.Root) (in assess.Input, err error) {
	spec, scope, err := workDirectory(j.Request, root)
	if err != nil {
		return in, err
	}
	if err := rn.Init(ctx, spec); err != nil {
		return in, a.holdIfEngineFailed(rn, err, request.NotPrepared, request.NotPrepared.Explanation()+" "+a.InitAdvice)
	}
	switch {
	case j.Request.Imports():
		in.JSON, in.Partial, err = planImport(ctx, j, rn, root)
	case j.Request.Forgets():
		in.JSON, in.Partial, err = planForget(ctx, j, rn, root)
	default:
		in.JSON, err = rn.Plan(ctx, scope)
		if scope.Destroy {
			in.StateOfDestroy = func(ctx context.Context) (plan.State, error) { return a.plannedState(ctx, j, rn.ID, root) }
		}
	}
	return in, a.holdIfEngineFailed(rn, err, "", "The plan failed. The errors are on the request's page.")
}

// plannedState reads the state in the work directory in which that run has just made its plan.
func (a *Applier) plannedState(ctx context.Context, j *step.Job, id request.RunID, root *platform.Root) (plan.State, error) {
	rn, err := a.Host.Logged(ctx, j, id, root)
	if err != nil {
		return plan.State{}, err
	}
	if err := rn.LoadCredentials(ctx, config.PlanPhase); err != nil {
		return plan.State{}, err
	}
	return rn.ReadState(ctx, io.Discard)
}

// holdIfEngineFailed turns the engine's own failure into a hold, which that run's diagnostics explain. failure is "" unless the
// command that failed tells the cause.
func (a *Applier) holdIfEngineFailed(rn *enginerun.Run, err error, failure request.FailureCause, message string) error {
	if !errors.Is(err, runner.ErrEngine) {
		return err
	}
	if errors.Is(err, runner.ErrTooLong) {
		message = fmt.Sprintf("The plan was stopped after %s, which is this server's limit.", a.Host.Runner.Limits().PlanLimit)
	}
	hold := request.Hold{Cause: request.HoldPlanFailed, Failure: failure, Message: strings.TrimSpace(message), Run: rn.ID}
	return &step.HoldError{Hold: hold}
}

// endFailedPlanRun records the end of a run that has made no plan, and returns the step's error.
func endFailedPlanRun(ctx context.Context, j *step.Job, rn *enginerun.Run, cause error) error {
	hold, held := errors.AsType[*step.HoldError](cause)
	if engineFailed := held && hold.Run != ""; !engineFailed {
		_, err := j.Save(ctx, step.Always, nil, store.RunEnd{ID: rn.ID, Result: request.Unseen})
		return errors.Join(cause, err)
	}
	findings, err := rn.Fail(ctx)
	if err != nil {
		return err
	}
	if failure := plan.FailureCauseOf(findings.Diagnostics); failure != "" {
		hold.Failure, hold.Message = failure, failure.Explanation()
	}
	return hold
}

// checkValuesRead refuses a plan that holds other values than the request's page shows.
func checkValuesRead(j *step.Job, root *platform.Root, planJSON []byte) error {
	if j.Request.Current.Destroys() {
		return nil
	}
	values, err := j.Values()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !runner.SurvivesSavedPlan(values[name]) {
			return step.Hold(request.HoldPlanFailed, "A number in "+name+" has too many digits, so the apply would fail. "+
				"Round it to 15 digits.")
		}
	}
	misread, err := root.Slot.Misread(values, planJSON)
	if err != nil || len(misread) == 0 {
		return err
	}
	return step.Hold(request.HoldSetup, fmt.Sprintf("The plan did not use the default that the form shows for %s. "+
		"The usual cause is TF_VAR_%s in the server's credentials. "+
		"An admin can remove it there, or list the variable under platform in form.hcl.", strings.Join(misread, ", "), misread[0]))
}

// untilStale returns a context that ends when a person amends or closes the request.
func untilStale(ctx context.Context, j *step.Job) (context.Context, func()) {
	ctx, stop := context.WithCancelCause(ctx)
	go step.Every(ctx, time.Second, func() {
		if now, err := j.Store.Request(ctx, j.Request.ID); err == nil && step.SameRevision(j.Request, &now) != nil {
			stop(step.ErrStale)
		}
	})
	return ctx, func() { stop(nil) }
}
