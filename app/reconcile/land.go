package reconcile

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
)

func (j *job) takeLane(ctx context.Context) error {
	taken, err := j.Store.TakeLane(ctx, j.claim)
	if err == nil && !taken {
		return errBlocked
	}
	return err
}

// land makes the final plan, merges, and starts the apply of that plan. A crash anywhere before
// the apply is recorded leads back here, and so to a new final plan.
func (j *job) land(ctx context.Context) error {
	var rn *run
	commit, root, err := j.clear(ctx)
	if err == nil {
		rn, err = j.newRun(ctx, newRunID(), root)
	}
	if err == nil {
		// Writing credentials are fetched only for a cleared plan, and while a failure still leaves main untouched.
		err = j.equipOrHold(ctx, rn, config.ApplyPhase)
	}
	if err == nil && j.r.OpenMR() != nil {
		if commit, err = j.merge(ctx); err == nil {
			err = j.checkMerged(commit, root)
		}
	}
	if err != nil {
		j.discardWorkspace(ctx)
		return err
	}
	apply := request.Apply{Run: rn.id, Commit: commit, Inputs: root.Inputs(j.Keys), Backend: root.BackendDigest(j.Keys), Started: j.Now()}
	if err := j.Store.StartRun(ctx, j.claim, rn.id, store.ApplyRun, j.ifCurrent(func(r *request.Request) { r.StartApply(apply) })); err != nil {
		return err
	}
	return j.workspace().StartApply(rn.env)
}

// clear makes the final plan, and returns the commit of main that it is true to. errOvertaken
// means that there is none: the facts now say what comes next.
func (j *job) clear(ctx context.Context) (string, *platform.Root, error) {
	if err := j.observe(ctx, j.r); err != nil {
		return "", nil, err
	}
	commit, root, err := j.rootOnMain()
	if err != nil {
		return "", nil, err
	}
	cleared := false
	if err := j.plan(ctx, root, store.FinalPlanRun, func(r *request.Request, p request.Plan) {
		r.FinalPlanned(p)
		cleared = r.Current.Cleared
	}); err != nil {
		return "", nil, err
	}
	if !cleared {
		return "", nil, errOvertaken
	}
	return commit, root, nil
}

func (j *job) merge(ctx context.Context) (string, error) {
	branch := j.r.Branch()
	mr, err := j.Forge.Merge(ctx, branch.MR.Number, branch.Head)
	refused := errors.Is(err, forge.ErrHeadMoved) || errors.Is(err, forge.ErrNotMergeable)
	if refused || err == nil && mr.Head != branch.Head {
		return "", j.explainMerge(ctx)
	}
	if err != nil {
		return "", err
	}
	_, err = j.record(ctx, func(r *request.Request) { r.Merged(pointer(mr), mr.MergeCommit, true, j.Now()) })
	return mr.MergeCommit, err
}

// explainMerge finds out what a person did to the merge request at the last moment. If nothing,
// the forge refused because of a conflict.
func (j *job) explainMerge(ctx context.Context) error {
	now, err := j.Store.Request(ctx, j.r.ID)
	if err == nil {
		err = j.observe(ctx, now)
	}
	if err == nil {
		err = j.conflict()
	}
	return err
}

// checkMerged compares the merge commit with what was planned. A merge pins only the branch's head,
// and main may have moved since the final plan.
func (j *job) checkMerged(commit string, planned *platform.Root) error {
	merged, err := j.Source.At(commit)
	if err != nil {
		return err
	}
	slot, err := merged.Slot(j.r.Slot)
	if err != nil {
		return err
	}
	root, err := merged.Root(j.r.Resource, j.r.Root)
	if err != nil || slot != j.r.Current.Edit.After || root.Rules != planned.Rules || root.Inputs(j.Keys) != planned.Inputs(j.Keys) {
		return errOvertaken
	}
	return nil
}
