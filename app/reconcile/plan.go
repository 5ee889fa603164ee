package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

func (j *job) planForReview(ctx context.Context) error {
	if err := j.entrust(ctx); err != nil {
		return err
	}
	defer j.discardWorkspace(ctx)
	_, root, err := j.rootOnMain()
	if err != nil {
		return err
	}
	return j.plan(ctx, root, store.PlanRun, (*request.Request).Planned)
}

// rootOnMain gathers the request's root from the protected branch, and returns that commit with it.
// Nothing is ever taken from the request's own branch.
func (j *job) rootOnMain() (string, *platform.Root, error) {
	main, err := j.Source.Main()
	if err != nil {
		return "", nil, err
	}
	root, err := j.root(main)
	if err != nil {
		return "", nil, needsMending(err)
	}
	if err := j.checkReach(root); err != nil && j.r.Current.External == nil {
		return "", nil, err
	}
	slot, err := main.Slot(j.r.Slot)
	if err == nil && !j.r.SlotFits(slot) {
		err = j.conflict()
	}
	return main.Commit, root, err
}

func (w *Worker) checkReach(root *platform.Root) error {
	if w.Sandboxed && root.Reach != "" {
		return &holdError{cause: request.HoldSetup, message: "The demo reaches nothing outside itself, and " + root.Reach + ". So it stops at its form and its diff."}
	}
	return checkFiles(root)
}

func (j *job) root(at *platform.Snapshot) (*platform.Root, error) {
	root, err := at.Root(j.r.Resource, j.r.Slot, j.r.Root)
	if err == nil {
		root.Form.Existing = !j.r.Action.Begins()
	}
	return root, err
}

// plan runs the engine and, if the plan is usable, records it through accept. The saved plan stays
// in the work directory.
func (j *job) plan(ctx context.Context, root *platform.Root, purpose store.RunPurpose, accept func(*request.Request, request.Plan)) error {
	root.Form.Cancel = ctx.Done()
	names, err := j.names(root)
	if err != nil {
		return err
	}
	rn, err := j.newRun(ctx, newRunID(), root)
	if err == nil {
		err = j.equipOrHold(ctx, rn, config.PlanPhase)
	}
	if err != nil {
		return err
	}
	err = j.Store.StartRun(ctx, j.claim, rn.id, purpose, j.ifCurrent(func(r *request.Request) { r.Current.Names = names }))
	if taken, ok := errors.AsType[*store.NameTakenError](err); ok {
		return &holdError{cause: request.HoldConflict, message: fmt.Sprintf("The %s belongs to another resource.", taken.UniqueName)}
	}
	if err != nil {
		return err
	}

	parsed, made, err := j.runPlan(ctx, rn, root, purpose)
	if err != nil {
		if hold, held := errors.AsType[*holdError](err); held && hold.run != "" {
			findings, failure := j.failRun(ctx, rn)
			if hold.snag = plan.SnagOf(findings.Diagnostics); hold.snag != "" {
				hold.message = hold.snag.Explanation()
			}
			return cmp.Or(failure, err)
		}
		return errors.Join(err, j.Store.EndRun(ctx, j.claim, rn.id, request.Unseen, store.Findings{}, unchanged))
	}
	objection := j.vet(ctx, root, parsed)
	return errors.Join(objection, j.Store.EndRun(ctx, j.claim, rn.id, request.Succeeded, j.findings(parsed),
		func(r *request.Request) error {
			if objection == nil && !j.overtaken(r) {
				accept(r, made)
			}
			return nil
		}))
}

// names works out the real-world names again, since the platform's values that go into them may
// have changed since the request was submitted.
func (j *job) names(root *platform.Root) ([]request.UniqueName, error) {
	values, err := j.values()
	if err != nil {
		return nil, err
	}
	if verdict := root.Form.Check(values, catalog.JSON{}); len(verdict.Names) > 0 {
		return verdict.Names, nil
	}
	return j.r.Current.Names, nil
}

func (j *job) values() (tfvars.Values, error) {
	values, err := tfvars.Parse(j.r.Slot.File, []byte(j.r.Current.Values().Text))
	if err != nil {
		return nil, &holdError{cause: request.HoldConflict, message: "The values cannot be read: " + err.Error()}
	}
	return values, nil
}

func (j *job) runPlan(ctx context.Context, rn *run, root *platform.Root, purpose store.RunPurpose) (parsed plan.Parsed, made request.Plan, err error) {
	ctx, stop := j.untilOvertaken(ctx)
	defer stop()
	planJSON, err := j.savePlan(ctx, rn, root)
	var passing []request.Request
	if err == nil && purpose == store.PlanRun && j.r.Slot.Shared() {
		passing, err = j.Store.Landing(ctx, &j.r, j.began)
	}
	var resolved []string
	if err == nil {
		resolved, err = rn.workspace.Resolved()
	}
	if err != nil {
		return parsed, made, err
	}
	return j.readPlan(ctx, rn, root, planJSON, passing, append(resolved, root.Inputs(j.Keys)))
}

func (j *job) sealOfEdit() string {
	edit := j.r.Current.Edit
	return j.Keys.Digest("seal edit", j.r.Slot.String(), fmt.Sprint(edit.Before.Present, edit.After.Present), edit.Before.Text, edit.After.Text)
}

// readPlan seals and judges a plan, whoever made it. code describes what it was made with.
func (j *job) readPlan(ctx context.Context, rn *run, root *platform.Root, planJSON []byte, passing []request.Request, code []string) (parsed plan.Parsed, made request.Plan, err error) {
	if parsed, err = plan.Parse(planJSON, &rn.secrets, j.sorter(root, passing)); err != nil {
		return parsed, made, err
	}
	made = request.Plan{Run: rn.id, Summary: parsed.Summary, Partial: rn.partialPlan, Rules: root.Environment.Rules, At: j.Now(), Seal: request.Seal{
		Edit:    j.sealOfEdit(),
		Code:    j.Keys.Digest("seal code", append(code, parsed.EngineVersion)...),
		Changes: j.Keys.Digest("seal changes", parsed.Sealed...),
	}}
	made.Found = j.r.Unmade() && !j.r.Slot.Shared() && len(parsed.Existing) > 0
	if also := parsed.Also; len(also.Changes) > 0 {
		made.Also = &request.Also{Objects: len(also.Changes), Summary: also.Summary, Without: made.Seal}
		made.Seal.Changes = j.Keys.Digest("seal also", append(also.Sealed, made.Seal.Changes)...)
	}
	made.Warnings = rn.warnings.ofPlan(rn, parsed.FailedChecks, j.r.Slot.Shared())
	made.Divergence, err = j.divergence(ctx, parsed, made.Seal)
	if err != nil {
		return parsed, made, err
	}
	made.Policy, err = j.checkPolicy(ctx, root, planJSON, parsed.Changes, &rn.secrets)
	if err != nil {
		return parsed, made, err
	}
	err = j.judge(ctx, root, parsed, &made)
	return parsed, made, err
}

func (j *job) savePlan(ctx context.Context, rn *run, root *platform.Root) ([]byte, error) {
	blame := func(err error, message string) error {
		if errors.Is(err, runner.ErrTooLong) {
			message = fmt.Sprintf("The engine was stopped after %s, which is this server's limit.", j.Runner.Limits().PlanLimit)
		}
		if errors.Is(err, runner.ErrEngine) {
			return &holdError{cause: request.HoldPlanFailed, message: strings.TrimSpace(message), run: rn.id}
		}
		return err
	}
	ws := rn.workspace
	if err := j.prepare(rn, root); err != nil {
		return nil, err
	}
	if err := ws.Init(ctx, rn.env, rn); err != nil {
		return nil, blame(err, "The engine could not get ready to plan. "+j.InitAdvice)
	}
	var planJSON []byte
	var err error
	switch {
	case j.r.Imports():
		planJSON, err = j.planImport(ctx, rn)
	case j.r.Forgets():
		planJSON, err = j.planForgetting(ctx, rn)
	default:
		planJSON, err = ws.Plan(ctx, rn.env, runner.Scope{Destroy: j.r.Deletes() && !j.r.Slot.Shared()}, rn)
	}
	if err != nil {
		return nil, blame(err, "The plan failed.")
	}
	return planJSON, j.checkValuesRead(root, planJSON)
}

// untilOvertaken returns a context that ends when a person amends or closes the request, so that
// nobody waits for a plan that nobody wants.
func (j *job) untilOvertaken(ctx context.Context) (context.Context, func()) {
	ctx, stop := context.WithCancelCause(ctx)
	go every(ctx, time.Second, func() {
		if now, err := j.Store.Request(ctx, j.r.ID); err == nil && j.overtaken(&now) {
			stop(errOvertaken)
		}
	})
	return ctx, func() { stop(nil) }
}
