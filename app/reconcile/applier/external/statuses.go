package external

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/applier"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Poll records what the applier's commit statuses show, and its silence.
func (Applier) Poll(ctx context.Context, j *step.Job) (step.Result, error) {
	r := j.Request
	if result, err := pollApplyStatus(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	if result, err := pollPlanStatus(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	if r.Current.Apply == nil {
		if result, err := applier.Choose(ctx, j, step.Untouched); result != step.Continue || err != nil {
			return result, err
		}
	}
	if pause, err := j.Pause(ctx); err == nil && pause != nil && r.Delegation().ApplyAuthorized() {
		return recordSeen(ctx, j, func(r *request.Request) { r.Work().PauseFor(pause, j.Now()) })
	}
	if r.Delegation().Overdue(j.Now()) {
		return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().AlertOverdue(j.Now()) })
	}
	return step.Continue, nil
}

// recordSeen saves what a look has found, with the run that the change may refer to.
func recordSeen(ctx context.Context, j *step.Job, change func(*request.Request), runs ...store.Reported) (step.Result, error) {
	return step.Saved(j.Save(ctx, step.Untouched, change, store.ReportedRuns(runs)))
}

// status is "" where the applier has set none of that name.
func status(ctx context.Context, j *step.Job, name, commit string) (forge.CheckState, error) {
	if name == "" || commit == "" {
		return "", nil
	}
	return j.Forge.Reviews().Status(ctx, commit, name, j.Request.Current.External.Account)
}

// commitToApply is the commit that was made for this revision, or "". Any other may be green from an earlier apply.
func commitToApply(r *request.Request) string {
	branch := r.Branch()
	switch {
	case branch == nil || branch.Revision != r.Current.Number:
		return ""
	case !r.Current.External.MergeFirst:
		return branch.Head
	case branch.Merge != nil:
		return branch.Merge.Commit
	}
	return ""
}

func pollApplyStatus(ctx context.Context, j *step.Job) (step.Result, error) {
	x, begun, commit := j.Request.Current.External, j.Request.Current.Apply, commitToApply(j.Request)
	if begun != nil && (begun.Result == request.Succeeded || begun.Commit != commit) {
		return step.Continue, nil
	}
	state, err := status(ctx, j, x.ApplyStatus, commit)
	if err != nil {
		return step.Continue, err
	}
	run, apply := reportedApply(commit, "Sutler saw the status "+x.ApplyStatus)
	by := request.Act{By: request.TheApplier, At: j.Now()}
	switch {
	case state == forge.Pending && j.Request.Delegation().ApplyAuthorized() && !x.Gate:
		return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierBegan(apply, false, by) }, run)
	case state == forge.Passed:
		return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierEnded(apply, true, "", by) }, run)
	case state != forge.Failed:
		return step.Continue, nil
	case begun == nil && !j.Request.Delegation().ApplyAuthorized() && !x.FailedBeforeAuthorized:
		return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierTurnedAway() })
	case begun == nil && (x.WaitNote != "" || x.FailedBeforeAuthorized), begun != nil && begun.Result == request.Errored:
		return step.Continue, nil // This failure is known.
	}
	detail := explainFailure(ctx, j, x.ApplyStatus)
	return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierEnded(apply, false, detail, by) }, run)
}

// reportedApply describes an apply of the applier's. how says how Sutler knows of it.
func reportedApply(commit, how string) (store.Reported, request.Apply) {
	line := fmt.Sprintf("The platform team's pipeline runs this apply, and has its log. %s on commit %s.", how, commit)
	run := store.Reported{ID: step.NewRunID(), Purpose: store.ApplyRun, Line: line}
	return run, request.Apply{Run: run.ID, Commit: commit}
}

// planStatusMatters reports that the plan status could give the revision a plan, or explain why it is not applied.
func planStatusMatters(r *request.Request) bool {
	rev, branch := r.Current, r.Branch()
	switch {
	case branch == nil || branch.Revision != rev.Number || rev.Apply != nil:
		return false
	case rev.Hold != nil && !r.HeldFor(request.HoldApplier):
		return false
	}
	return rev.Plan == nil || r.Delegation().ApplyAuthorized() && rev.External.WaitNote == ""
}

// pollPlanStatus lets a status stand in for a plan that is not reported.
func pollPlanStatus(ctx context.Context, j *step.Job) (step.Result, error) {
	rev, x := j.Request.Current, j.Request.Current.External
	if !planStatusMatters(j.Request) {
		return step.Continue, nil
	}
	state, err := status(ctx, j, x.PlanStatus, j.Request.Branch().Head)
	if err != nil {
		return step.Continue, err
	}
	if state == forge.Failed && rev.Hold == nil {
		message := "The plan failed in the platform team's pipeline. " + explainFailure(ctx, j, x.PlanStatus) +
			" When the pipeline has made a new plan, the request goes on by itself."
		return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierPlanFailed(message, j.Now()) })
	}
	if reportsPlans := x.Reports || x.Gate; state != forge.Passed || rev.Plan != nil || reportsPlans {
		return step.Continue, nil
	}
	root, err := plannedRoot(ctx, j)
	if err != nil {
		return step.Continue, err
	}
	line := "Sutler saw the status " + x.PlanStatus + " pass on commit " + j.Request.Branch().Head + "."
	run := store.Reported{ID: step.NewRunID(), Purpose: store.PlanRun, Line: line}
	inputs := root.Inputs(j.Keys)
	unread := assess.Unread(j, root, run.ID, inputs)
	return recordSeen(ctx, j, func(r *request.Request) { r.Delegation().ApplierPlanned(unread, inputs) }, run)
}

// plannedRoot is the root on the request's branch or, once that is merged, on main.
func plannedRoot(ctx context.Context, j *step.Job) (*platform.Root, error) {
	branch := j.Request.Branch()
	if branch.Merge != nil {
		main, err := j.Source.Main()
		if err != nil {
			return nil, err
		}
		return j.RootAt(main)
	}
	if !j.Repo.Has(branch.Head) { // Another node has pushed it.
		if err := j.Forge.Fetch(ctx); err != nil {
			return nil, err
		}
	}
	at, err := j.Source.At(branch.Head)
	if err != nil {
		return nil, err
	}
	return j.RootAt(at)
}

// maxRivals bounds the merge requests that are asked for a status, to explain one failure.
const maxRivals = 50

// explainFailure guesses whether a status has failed for the applier's lock. Only a comment tells of that, and comments are not read.
// But whoever holds the lock is an open merge request on which the same status has passed.
func explainFailure(ctx context.Context, j *step.Job, name string) string {
	open, _ := j.Forge.List(ctx) // The plain sentence is true in any case.
	for _, other := range open[:min(len(open), maxRivals)] {
		if state, _ := status(ctx, j, name, other.Head); state == forge.Passed && other.Number != j.Request.Branch().Number() {
			return fmt.Sprintf("%s #%d changes the same infrastructure. "+
				"It probably holds the pipeline's lock until it is merged, closed or unlocked.", j.Forge.Capabilities().Word.Capital(), other.Number)
		}
	}
	return "The pipeline's own log says why."
}
