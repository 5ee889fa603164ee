package mergerequest

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

var errCannotAdd = errors.New("more commits cannot make the branch what it has to be")

// addCommits reaches the goal without a force push, with a commit for the revision and one that merges main, as far as needed.
// The two are kept apart because a rebase drops a merge commit, and any edit in it.
func (w *writer) addCommits(ctx context.Context, want goal) error {
	fork, err := w.Repo.Fork(w.main.Commit, w.head)
	if err != nil {
		return err
	}
	possible, err := w.mayAddTo(fork)
	if err != nil {
		return err
	}
	if !possible || want == oneCommit {
		return errCannotAdd
	}
	commit, err := w.commitRevision()
	if err != nil {
		return err
	}
	// An external applier plans the branch and not main.
	needsMain := want == hasMain || !w.Request.Current.RunsEngine()
	if needsMain && fork.Base != w.main.Commit {
		// Main is the first parent, so that along first parents the branch is still one commit on top of main.
		commit, err = w.Repo.CommitFiles(w.main.Commit, w.files, w.commitInfo(), commit)
		if err != nil {
			return err
		}
	}
	switch {
	case commit != w.head:
		return w.send(ctx, commit, nil)
	case want == hasMain:
		return errCannotAdd // It has main already, so what the forge objects to is in its earlier commits.
	}
	return nil
}

// mayAddTo reports whether the branch's commits can stay. They must merge, and rebase, to exactly main plus the edit. So main must
// not have dropped any that they rest on, or changed their file.
func (w *writer) mayAddTo(fork gitrepo.Fork) (bool, error) {
	r := w.Request
	if r.Branch().Stale || madeOtherwise(w.Job) || fork.AmbiguousBase || changesOtherFiles(r, fork) {
		return false, nil
	}
	start, _, err := branchStart(w.Job, w.head)
	if err != nil || start != w.main.Commit && !w.Repo.Contains(w.main.Commit, start) {
		return false, err
	}
	base, err := w.Repo.Tree(fork.Base)
	if err != nil {
		return false, err
	}
	then, err := readFiles(base, r)
	if err != nil {
		return false, err
	}
	now, err := readFiles(w.main.Files, r)
	return maps.Equal(then, now), err
}

// commitRevision returns the branch's head if that carries the revision, or else a new commit on top of it that does.
func (w *writer) commitRevision() (string, error) {
	if w.Request.Branch().Revision == w.Request.Current.Number {
		return w.head, nil
	}
	if has, err := w.headHasRevision(); has || err != nil {
		return w.head, err
	}
	return w.Repo.CommitFiles(w.head, w.files, w.commitInfo())
}

// replaceBranch pushes a new branch. If the forge rejects that too, the request keeps the branch and the merge request that it has.
// After a crash in between, the request has a new branch to propose, as after an amendment.
func (w *writer) replaceBranch(ctx context.Context) error {
	if err := w.save(ctx, func(r *request.Request) { r.Proposal().ReplaceBranch() }); err != nil {
		return err
	}
	failure := w.create(ctx)
	if !errors.Is(failure, forge.ErrRejected) {
		return failure
	}
	if err := w.save(ctx, func(r *request.Request) { r.Proposal().KeepBranch() }); err != nil {
		return err
	}
	return failure
}

// closeReplaced closes the merge request that the current one is about to replace. That comes first, so that the two are never
// open at once, and an external applier releases its lock before it plans the new one.
func closeReplaced(ctx context.Context, j *step.Job) (step.Result, error) {
	former := j.Request.Proposal().Replaced()
	if former == nil || former.Merge != nil || j.Request.Branch().MR != nil {
		return step.Continue, nil
	}
	mr, err := j.Forge.Find(ctx, former.Name, former.Number())
	switch {
	case errors.Is(err, forge.ErrNoMR):
		return step.Continue, nil
	case err != nil:
		return step.Continue, fmt.Errorf("find the merge request that is replaced: %w", err)
	case mr.State == forge.Merged && !mr.Retargeted:
		i := j.Request.Current.Branch - 2
		return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) {
			r.Proposal().MergedTooLate(i, reference(mr), mr.MergeCommit, j.Now())
		}))
	}
	return step.Continue, j.Forge.Close(ctx, mr)
}
