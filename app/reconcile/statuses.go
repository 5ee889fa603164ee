package reconcile

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// status is "" where the applier has set none of that name.
func (w *Worker) status(ctx context.Context, x *request.External, name, commit string) (forge.CheckState, error) {
	if w.Hosted == nil || name == "" || commit == "" {
		return "", nil
	}
	return w.Hosted.Status(ctx, commit, name, x.Account)
}

// followApplier records what an external applier's statuses show, and its silence. It returns errOvertaken if there was either.
func (w *Worker) followApplier(ctx context.Context, r request.Request) error {
	j := &job{Worker: w, r: r}
	err := j.followApplyStatus(ctx)
	if err == nil {
		err = j.followPlanStatus(ctx)
	}
	if err != nil {
		return err
	}
	main, err := w.Source.Main()
	if err != nil {
		return err
	}
	if applier := main.Catalog.Applier(r.Resource); r.Current.Apply == nil && !r.EntrustedTo(applier) {
		return j.see(ctx, store.Reported{}, func(r *request.Request) { r.Entrust(applier) })
	}
	if pause, err := j.pause(ctx); err == nil && pause != nil && r.Invited() {
		return j.see(ctx, store.Reported{}, func(r *request.Request) { r.PauseFor(pause, w.Now()) })
	}
	if r.Overdue(w.Now()) {
		return j.see(ctx, store.Reported{}, func(r *request.Request) { r.GiveAlert(w.Now()) })
	}
	return nil
}

// see is overtake, for a change that may bring a run with it.
func (j *job) see(ctx context.Context, run store.Reported, change func(*request.Request)) error {
	_, err := j.Store.UpdateReported(ctx, j.r.ID, func(now *request.Request) error {
		if now.Version != j.r.Version+1 {
			return errOvertaken
		}
		change(now)
		return nil
	}, run)
	return cmp.Or(err, errOvertaken)
}

// followApplyStatus looks only at a commit that was made for this revision. Any other may be green from an earlier apply.
func (j *job) followApplyStatus(ctx context.Context) error {
	rev, branch, commit := j.r.Current, j.r.Branch(), ""
	switch {
	case branch == nil || branch.Revision != rev.Number || rev.Apply != nil && rev.Apply.Result == request.Succeeded:
	case !rev.External.MergeFirst:
		commit = branch.Head
	case branch.Merge != nil:
		commit = branch.Merge.Commit
	}
	if rev.Apply != nil && rev.Apply.Commit != commit {
		return nil
	}
	state, err := j.status(ctx, rev.External, rev.External.ApplyStatus, commit)
	run, apply := reportedApply(commit, "Sutler saw the status "+rev.External.ApplyStatus)
	by := request.Act{By: request.TheApplier, At: j.Now()}
	switch {
	case state == forge.Pending && j.r.Invited() && !rev.External.Gate:
		return j.see(ctx, run, func(r *request.Request) { r.ApplierBegan(apply, false, by) })
	case state == forge.Passed:
		return j.see(ctx, run, func(r *request.Request) { r.ApplierEnded(apply, true, "", by) })
	case state != forge.Failed, rev.Apply != nil && rev.Apply.Result == request.Errored:
	case rev.Apply == nil && !j.r.Invited() && !rev.External.Refused:
		return j.see(ctx, run, func(r *request.Request) { r.Current.External.Refused = true })
	case rev.Apply == nil && (rev.External.Obstacle != "" || rev.External.Refused):
	default:
		detail := j.blameLock(ctx, rev.External.ApplyStatus)
		return j.see(ctx, run, func(r *request.Request) { r.ApplierEnded(apply, false, detail, by) })
	}
	return err
}

func reportedApply(commit, how string) (store.Reported, request.Apply) {
	run := store.Reported{ID: newRunID(), Purpose: store.ApplyRun, Line: fmt.Sprintf("The applier runs this apply, and has its log. %s on commit %s.", how, commit)}
	return run, request.Apply{Run: run.ID, Commit: commit}
}

// followPlanStatus lets a status stand in for a plan that is not reported. Reviewers then approve the edit alone.
func (j *job) followPlanStatus(ctx context.Context) error {
	rev, branch, x := j.r.Current, j.r.Branch(), j.r.Current.External
	if branch == nil || branch.Revision != rev.Number || rev.Apply != nil || rev.Plan != nil && (!j.r.Invited() || x.Obstacle != "") || rev.Hold != nil && !j.r.HeldFor(request.HoldApplier) {
		return nil
	}
	state, err := j.status(ctx, x, x.PlanStatus, branch.Head)
	switch {
	case state == forge.Failed && rev.Hold == nil:
		message := "The applier's plan failed. " + j.blameLock(ctx, x.PlanStatus) + " Once it has planned again, this goes on by itself."
		return j.see(ctx, store.Reported{}, func(r *request.Request) {
			if r.Current.Plan != nil {
				r.Current.External.Obstacle = message
			} else {
				r.HoldFor(request.Hold{Cause: request.HoldApplier, Message: message, At: j.Now()})
			}
		})
	case state != forge.Passed || rev.Plan != nil || x.Reports || x.Gate:
		return err
	}
	at, err := j.snapshot(ctx, branch.Head)
	if branch.Merge != nil { // What is left to apply is main.
		at, err = j.Source.Main()
	}
	if err != nil {
		return err
	}
	root, err := j.root(at)
	if err != nil {
		return err
	}
	run := store.Reported{ID: newRunID(), Purpose: store.PlanRun, Line: "Sutler saw the status " + x.PlanStatus + " pass on commit " + branch.Head + "."}
	inputs := root.Inputs(j.Keys)
	unread := request.Plan{Run: run.ID, Unread: true, Rules: root.Environment.Rules, At: j.Now(), Seal: request.Seal{
		Edit: j.sealOfEdit(), Code: j.Keys.Digest("seal code", inputs), Changes: j.Keys.Digest("seal unread"),
	}}
	if set, err := at.Policies(); set != nil || err != nil {
		unread.Policy = &request.Policy{Warnings: []string{"The policies were not checked, because the applier has not reported its plan."}}
	}
	if j.r.Deletes() {
		unread.Losses = []request.Loss{{Text: "It removes the entry, and so whatever was made for it.", Advice: root.Form.Kind.DestroyAdvice()}}
	}
	return j.see(ctx, run, func(r *request.Request) { r.ApplierPlanned(unread, inputs) })
}

// maxRivals bounds the merge requests that are asked for a status, to explain one failure.
const maxRivals = 50

// blameLock explains a failed status. A lock is only told of in a comment, and comments are not read. But whoever holds it is an open merge
// request on which the same status has passed.
func (j *job) blameLock(ctx context.Context, name string) string {
	open, _ := j.Forge.List(ctx) // The plain sentence is true in any case.
	for _, other := range open[:min(len(open), maxRivals)] {
		if state, _ := j.status(ctx, j.r.Current.External, name, other.Head); state == forge.Passed && other.Number != j.r.Branch().Number() {
			return fmt.Sprintf("Merge request #%d is open on the same root, and probably holds the applier's lock until it is merged, closed or unlocked.", other.Number)
		}
	}
	return "The applier's own log says why."
}
