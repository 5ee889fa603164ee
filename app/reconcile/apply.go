package reconcile

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/store"
)

// follow watches a started apply to its end. It never starts one.
func (j *job) follow(ctx context.Context) error {
	if node := j.r.Current.Apply.Node; node != "" && node != j.Node {
		return j.followElsewhere(ctx)
	}
	go when(ctx, j.Overdue, func() { _ = j.workspace().StopApply("its server had to shut down") }) // Without a directory there is no apply.
	rn, root, err := j.appliedRun(ctx, j.r.Current.Apply.Run)
	if err != nil {
		return err
	}
	reported := j.reportIfSlow(ctx)
	ending, err := j.workspace().FollowApply(ctx, rn)
	reported()
	if err != nil {
		return err
	}
	switch ending {
	case runner.Applied:
		return j.endApply(ctx, aftermath{result: request.Succeeded}, store.Findings{})
	case runner.NeverBegan:
		return j.Store.EndRun(ctx, j.claim, rn.id, request.Unseen, store.Findings{},
			j.ifCurrent(func(r *request.Request) { r.ApplyNeverBegan(j.Now()) }))
	}

	after, err := j.tidyState(ctx, root, ending)
	if err != nil {
		return err
	}
	// The result has to be recorded even if the state, and the secrets in it, cannot be read.
	if err := j.equip(ctx, rn, config.PlanPhase); err != nil {
		j.Log.WarnContext(ctx, "no credentials to read the state with", "request", j.r.ID, "error", err)
	}
	findings, err := j.explain(ctx, rn)
	if err != nil {
		return err
	}
	if err := j.endApply(ctx, after, findings); err != nil {
		return err
	}
	j.discardWorkspace(ctx)
	j.logOutput(ctx)
	return nil
}

// logOutput copies the apply's log to the server's. That has to wait until it is scrubbed of the secrets that the apply itself made.
func (j *job) logOutput(ctx context.Context) {
	run := j.r.Current.Apply.Run
	log := j.Log.With("request", j.r.ID, "run", run, "environment", j.r.Resource.Environment)
	lines, err := j.Store.Log(ctx, run, 0, true)
	if err != nil {
		log.WarnContext(ctx, "the apply's output is only on the request's page", "error", err)
	}
	for _, line := range lines {
		log.InfoContext(ctx, "apply output", "n", line.Number, "line", line.Text)
	}
}

func (j *job) endApply(ctx context.Context, after aftermath, findings store.Findings) error {
	return j.Store.EndRun(ctx, j.claim, j.r.Current.Apply.Run, after.result, findings,
		j.ifCurrent(func(r *request.Request) {
			r.Current.Apply.Snag = plan.SnagOf(findings.Diagnostics)
			if after.locked {
				r.Strand(j.Now())
			}
			r.EndApply(after.result, after.detail, j.Now())
		}))
}

// snapshot fetches a commit that another node has merged.
func (j *job) snapshot(ctx context.Context, commit string) (*platform.Snapshot, error) {
	at, err := j.Source.At(commit)
	if err != nil && j.Forge.Fetch(ctx) == nil {
		return j.Source.At(commit)
	}
	return at, err
}

// appliedRun sets up a run on the commit that was applied, knowing the secrets of the applied plan.
func (j *job) appliedRun(ctx context.Context, id request.RunID) (*run, *platform.Root, error) {
	applied, err := j.snapshot(ctx, j.r.Current.Apply.Commit)
	if err != nil {
		return nil, nil, err
	}
	root, err := j.root(applied)
	if err != nil {
		return nil, nil, err
	}
	rn, err := j.newRun(ctx, id, root)
	if err != nil {
		return nil, nil, err
	}
	planJSON, err := j.workspace().SavedPlan()
	if errors.Is(err, fs.ErrNotExist) {
		return rn, root, nil
	}
	if err != nil {
		return nil, nil, err
	}
	_, err = plan.Parse(planJSON, &rn.secrets, nil)
	return rn, root, err
}
