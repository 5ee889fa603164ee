package builtin

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Land makes the final plan, merges, and starts the apply of that plan. A crash anywhere before the apply is recorded leads
// back here, and so to a new final plan.
func (a *Applier) Land(ctx context.Context, j *step.Job) (step.Result, error) {
	rn, result, err := a.recordApply(ctx, j)
	if result != step.Continue || err != nil {
		a.DiscardWorkspace(ctx, j)
		return result, err
	}
	return step.Moved, rn.Workspace.StartApply(rn.Env)
}

// recordApply does all that comes before the engine is started on the final plan. With Continue it returns the run for that.
func (a *Applier) recordApply(ctx context.Context, j *step.Job) (*enginerun.Run, step.Result, error) {
	root, err := a.rootOnMain(j)
	if err != nil {
		return nil, step.Continue, err
	}
	cleared := false
	err = a.plan(ctx, j, root, store.FinalPlanRun, func(r *request.Request, final request.Plan) {
		r.Work().FinalPlanned(final)
		cleared = r.Current.Cleared
	})
	if !cleared || err != nil {
		return nil, step.Moved, err // It is not the approved plan, or the request has been called back.
	}
	rn, result, err := a.prepareApply(ctx, j, root)
	if result != step.Continue || err != nil {
		return nil, result, err
	}
	commit, result, err := reachMain(ctx, j, root)
	if result != step.Continue || err != nil {
		return nil, result, err
	}
	if j.Request.OpenMR() != nil { // The merge may have waited for its turn.
		if result, err := assess.StillApproved(ctx, j); result != step.Continue || err != nil {
			return nil, result, err
		}
	}
	apply := request.Apply{
		Run: rn.ID, Commit: commit, Inputs: root.Inputs(j.Keys), Backend: root.BackendDigest(j.Keys), Started: j.Now(), Node: a.Node,
	}
	start := store.RunStart{ID: rn.ID, Purpose: store.ApplyRun}
	_, err = j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().StartApply(apply) }, start)
	return rn, step.Continue, err
}

// prepareApply does whatever can fail before the merge, while a failure still leaves main untouched.
// The credentials that can write are fetched only here, for a plan that is cleared.
func (a *Applier) prepareApply(ctx context.Context, j *step.Job, root *platform.Root) (*enginerun.Run, step.Result, error) {
	rn, err := a.Host.Logged(ctx, j, step.NewRunID(), root)
	if err != nil {
		return nil, step.Continue, err
	}
	if err := rn.LoadCredentialsOrHold(ctx, config.ApplyPhase); err != nil {
		return nil, step.Continue, err
	}
	if err := rn.ReadyToApply(); err != nil {
		return nil, step.Continue, err
	}
	// The final plan may have taken minutes.
	if result, err := j.RecordPause(ctx); result != step.Continue || err != nil {
		return nil, result, err
	}
	if result, err := assess.StillApproved(ctx, j); result != step.Continue || err != nil {
		return nil, result, err
	}
	if err := a.Host.Runner.CheckRoom(); err != nil {
		return nil, step.Continue, err
	}
	return rn, step.Continue, rn.KeepApplySecrets()
}

// reachMain merges the edit, unless main has it already. With Continue it returns the commit of main that the final plan is true to.
func reachMain(ctx context.Context, j *step.Job, planned *platform.Root) (string, step.Result, error) {
	if j.Request.OpenMR() == nil {
		return planned.From.Commit, step.Continue, nil
	}
	commit, result, err := mergerequest.Merge(ctx, j, planned)
	if result != step.Continue || err != nil {
		return "", result, err
	}
	same, err := mergerequest.MergedAsPlanned(j, commit, planned)
	if !same || err != nil {
		return "", step.Moved, err // The merge is recorded, and the next final plan is made on it.
	}
	return commit, step.Continue, nil
}
