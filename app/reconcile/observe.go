package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
)

// Sweep wakes the requests that are due, and looks at what people have done to open merge requests.
func (w *Worker) Sweep(ctx context.Context) error {
	errs := []error{w.Store.WakeDue(ctx)}
	watched, err := w.Store.Watched(ctx)
	for _, r := range watched {
		err := w.observe(ctx, r)
		if err == nil {
			err = w.checkSlot(ctx, r)
		}
		if !errors.Is(err, errOvertaken) {
			errs = append(errs, err)
		}
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The server is stopping, which is what failed them.
	}
	return errors.Join(append(errs, err)...)
}

// observe reads the request's merge request and records what has happened to it. It returns
// errOvertaken if anything had, since r is then out of date.
func (w *Worker) observe(ctx context.Context, r request.Request) error {
	branch := r.Branch()
	if branch == nil || branch.Merge != nil {
		return nil
	}
	mr, err := w.Forge.FindByBranch(ctx, branch.Name)
	if errors.Is(err, forge.ErrNoMR) {
		return nil
	}
	if err != nil {
		return err
	}
	change, err := w.interpret(r, mr)
	if err != nil || change == nil {
		return err
	}
	return w.overtake(ctx, r, change)
}

// checkSlot tells of a conflict before reviewers spend their time on the request.
func (w *Worker) checkSlot(ctx context.Context, r request.Request) error {
	main, err := w.Source.Main()
	if err != nil {
		return err
	}
	slot, err := main.Slot(r.Slot)
	if err != nil || r.Current.Hold != nil || r.SlotFits(slot) {
		return err
	}
	return w.overtake(ctx, r, func(r *request.Request) {
		r.HoldFor(request.Hold{Cause: request.HoldConflict, Message: conflictMessage(r.Slot), At: w.Now()})
	})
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
	case mr.State == forge.Merged:
		before, err := w.Repo.Parent(mr.MergeCommit)
		if err != nil {
			return nil, err
		}
		intact, err := w.carriesOnlyEdit(r, before, mr.Head)
		return func(r *request.Request) { r.Merged(pointer(mr), mr.MergeCommit, intact, now) }, err
	case mr.State == forge.Closed && (!branch.Spoiled || !r.NeedsRepair()):
		return func(r *request.Request) { r.ClosedOnForge(now) }, nil
	case branch.Spoiled || slices.Contains(branch.Commits, mr.Head) && (mr.Head == branch.Head || branch.Revision != r.Current.Number):
		return nil, nil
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

// carriesOnlyEdit reports whether merging head into main would make the revision's edit and no other.
func (w *Worker) carriesOnlyEdit(r request.Request, main, head string) (bool, error) {
	fork, err := w.Repo.Fork(main, head)
	if err != nil {
		return false, err
	}
	files, err := w.Repo.Tree(head)
	if err != nil {
		return false, err
	}
	slot, err := platform.ReadSlot(files, r.Slot)
	others := slices.ContainsFunc(fork.Files, func(file string) bool { return file != r.Slot.File })
	return err == nil && !others && slot == r.Current.Edit.After, nil
}
