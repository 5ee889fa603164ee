package mergerequest

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// maxRewrites bounds how often one landing chases a main that keeps moving.
const maxRewrites = 3

// Merge merges a revision that is cleared to land, and returns the commit of main that holds its edit. planned is the root that
// its final plan was made from. If that is no longer main's, or the request was called back, it merges nothing and returns Moved.
func Merge(ctx context.Context, j *step.Job, planned *platform.Root) (commit string, result step.Result, err error) {
	err = exclusively(ctx, j, func(ctx context.Context) error {
		var err error
		commit, result, err = mergeInTurn(ctx, j, planned)
		if result != step.Continue || err != nil {
			return err
		}
		return replica.AnnounceMain(ctx, j.Env, commit)
	})
	return commit, result, err
}

// MergeAsItIs asks the forge once to merge the branch, and records nothing. It is for a branch that has been applied already.
func MergeAsItIs(ctx context.Context, j *step.Job) error {
	return exclusively(ctx, j, func(ctx context.Context) error {
		_, err := j.Forge.Merge(ctx, merging(j))
		return err
	})
}

// exclusively has merges go one at a time, since each puts the others behind main.
func exclusively(ctx context.Context, j *step.Job, merge func(context.Context) error) error {
	return j.Store.WithMutex(ctx, "merge", merge)
}

func merging(j *step.Job) forge.MergeOptions {
	branch := j.Request.Branch()
	return forge.MergeOptions{
		Number: branch.MR.Number, Branch: branch.Name, Head: branch.Head, Title: title(j.Request), Message: mergeMessage(j), Checks: checks(j),
	}
}

// mergeInTurn looks at the request and the forge once more first, because the final plan may have taken minutes.
func mergeInTurn(ctx context.Context, j *step.Job, planned *platform.Root) (string, step.Result, error) {
	now, err := j.Store.Request(ctx, j.Request.ID)
	if err != nil {
		return "", step.Continue, err
	}
	if err := step.SameRevision(j.Request, &now); err != nil {
		return "", step.Continue, err
	}
	if result, err := Observe(ctx, j.With(now)); result != step.Continue || err != nil {
		return "", result, err
	}
	for rewrites := 0; ; rewrites++ {
		commit, result, err := tryMerge(ctx, j.With(now), planned)
		if !CallsForRewrite(j.With(now), err) {
			return commit, result, err
		}
		if rewrites == maxRewrites {
			return "", step.Continue, &forge.Refusal{Reason: "its branch has to be up to date, and the main branch keeps changing", Temporary: true}
		}
		now, result, err = RewriteAfter(ctx, j.With(now), err)
		if result != step.Continue || err != nil {
			return "", result, err
		}
	}
}

// tryMerge returns forge.ErrBehind if the branch has to be written again first.
func tryMerge(ctx context.Context, j *step.Job, planned *platform.Root) (string, step.Result, error) {
	r := j.Request
	main, err := j.Source.Main()
	if err != nil {
		return "", step.Continue, err
	}
	if r.OpenMR() == nil || !r.Current.Cleared || !stillAsPlanned(j, main, planned) {
		return "", step.Moved, nil
	}
	if err := checkNotBehind(j, main); err != nil {
		return "", step.Continue, err
	}
	// The turn to merge may have been long in coming.
	if result, err := j.RecordPause(ctx); result != step.Continue || err != nil {
		return "", result, err
	}
	mr, err := j.Forge.Merge(ctx, merging(j))
	refused := errors.Is(err, forge.ErrHeadMoved) || errors.Is(err, forge.ErrNotMergeable) || errors.Is(err, forge.ErrNoMR)
	mergedAnotherHead := err == nil && mr.Head != r.Branch().Head
	if refused || mergedAnotherHead {
		result, err := explainRefusal(ctx, j, err)
		return "", result, err
	}
	if err != nil {
		return "", step.Continue, err
	}
	_, err = j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Proposal().Merged(reference(mr), mr.MergeCommit, true, j.Now()) })
	return mr.MergeCommit, step.Continue, err
}

// checkNotBehind returns forge.ErrBehind for a branch that must not be merged as it is, whatever the forge would allow.
func checkNotBehind(j *step.Job, main *platform.Snapshot) error {
	behind, err := carriesDroppedCommits(j, main.Commit)
	if err != nil {
		return err
	}
	if behind {
		return forge.ErrBehind
	}
	base := func() (fs.FS, error) {
		fork, err := j.Repo.Fork(main.Commit, j.Request.Branch().Head)
		if err != nil {
			return nil, err
		}
		return j.Repo.Tree(fork.Base)
	}
	behind, err = main.MustRewrite(base, j.Request.Slot)
	if err != nil {
		return err
	}
	if behind {
		return forge.ErrBehind
	}
	return nil
}

// explainRefusal looks for what a person did at the last moment. A branch that conflicts with main, though its slot has not
// changed there, only has to be written again.
func explainRefusal(ctx context.Context, j *step.Job, refusal error) (step.Result, error) {
	if result, err := Observe(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	main, err := j.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	if j.CheckSlot(main) == nil && errors.Is(refusal, forge.ErrNotMergeable) {
		return step.Continue, forge.ErrBehind
	}
	return step.Continue, step.Conflict(j.Request.Slot)
}

// MergedAsPlanned compares the merge commit with what was planned. A merge pins only the branch's head, and main may have moved
// since the last look.
func MergedAsPlanned(j *step.Job, commit string, planned *platform.Root) (bool, error) {
	merged, err := j.Source.At(commit)
	if err != nil {
		return false, err
	}
	held, err := merged.Held(j.Request)
	if err != nil {
		return false, err
	}
	return held == j.Request.Current.Edit.After && stillAsPlanned(j, merged, planned), nil
}

func stillAsPlanned(j *step.Job, now *platform.Snapshot, planned *platform.Root) bool {
	root, err := j.RootAt(now)
	return err == nil && j.CheckSlot(now) == nil && now.SameGuardrails(planned.From) && root.SameAs(j.Keys, planned)
}
