package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/platform"
)

// observe brings main up to date, reads the request's merge request and records what has happened
// to it. It returns errOvertaken if anything had, since r is then out of date.
func (w *Worker) observe(ctx context.Context, r request.Request) error {
	branch := r.Branch()
	if branch == nil || branch.Merge != nil || len(branch.Commits) == 0 && branch.MR == nil {
		return w.Forge.Fetch(ctx)
	}
	mr, err := w.Forge.Find(ctx, branch.Name, branch.Number())
	if errors.Is(err, forge.ErrNoMR) {
		if branch.MR == nil {
			return nil
		}
		mr, err = forge.MR{State: forge.Closed}, nil // Someone deleted it.
	}
	if err != nil {
		return err
	}
	switch change, err := w.interpret(r, mr); {
	case err != nil:
		return err
	case change != nil:
		return w.overtake(ctx, r, change)
	}
	return w.countReviews(ctx, r, mr)
}

// overtake applies change unless the request has moved on since r was read. Either way r is then out of date.
func (w *Worker) overtake(ctx context.Context, r request.Request, change func(*request.Request)) error {
	if _, err := w.Store.Update(ctx, r.ID, func(now *request.Request) error {
		if now.Version != r.Version+1 { // The store has counted this save already.
			return errOvertaken
		}
		change(now)
		return nil
	}); err != nil {
		return err
	}
	return errOvertaken
}

// interpret returns the transition that mr calls for, or nil.
func (w *Worker) interpret(r request.Request, mr forge.MR) (func(*request.Request), error) {
	branch, now := r.Branch(), w.Now()
	switch {
	case mr.Retargeted && mr.State != forge.Closed:
		if branch.Spoiled {
			return nil, nil
		}
		return func(r *request.Request) { r.Retargeted(now) }, nil
	case mr.State == forge.Merged:
		intact, err := w.mergedOnlyEdit(r, mr)
		return func(r *request.Request) { r.Merged(pointer(mr), mr.MergeCommit, intact, now) }, err
	case mr.State == forge.Closed && (!branch.Spoiled || !r.NeedsRepair()):
		return func(r *request.Request) { r.ClosedOnForge(now) }, nil
	case branch.Spoiled:
		return nil, nil
	case slices.Contains(branch.Commits, mr.Head) && (branch.Stale || branch.Revision != r.Current.Number):
		return nil, nil // It is about to be written again.
	case slices.Contains(branch.Commits, mr.Head) && mr.Head == branch.Head:
		return w.followRewrite(r)
	}
	main, err := w.Source.Main()
	if err != nil {
		return nil, err
	}
	if intact, err := w.carriesOnlyEdit(r, main.Commit, mr.Head); !intact {
		return func(r *request.Request) { r.ForeignCommit(now) }, err
	}
	return func(r *request.Request) { r.HeadMoved(mr.Head) }, nil
}

// mergedOnlyEdit looks at what main gained, since the head may be gone after a squash.
func (w *Worker) mergedOnlyEdit(r request.Request, mr forge.MR) (bool, error) {
	before, err := w.Repo.Parent(mr.MergeCommit)
	if err != nil {
		return false, err
	}
	return w.carriesOnlyEdit(r, before, mr.MergeCommit)
}

// carriesOnlyEdit reports whether merging head into main would make the revision's edit and no other.
func (w *Worker) carriesOnlyEdit(r request.Request, main, head string) (bool, error) {
	fork, err := w.Repo.Fork(main, head)
	if err != nil {
		return false, err
	}
	if fork.Tangled || slices.ContainsFunc(fork.Files, func(file string) bool { return file != r.Slot.File }) {
		return false, nil
	}
	base, baseErr := w.Repo.Tree(fork.Base)
	files, err := w.Repo.Tree(head)
	if err := errors.Join(baseErr, err); err != nil {
		return false, err
	}
	want, wantErr := platform.Edited(base, r.Slot, r.Current.Edit.After)
	got, err := platform.ReadFile(files, r.Slot.File)
	return wantErr == nil && err == nil && got == want, nil
}
