package reconcile

import (
	"cmp"
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/platform"
)

// maxRenders bounds how often one landing chases a main that keeps moving.
const maxRenders = 3

// merge returns the commit of main that holds the edit. Merges go one at a time, since each puts the others behind main.
func (j *job) merge(ctx context.Context, planned *platform.Root) (commit string, err error) {
	err = j.Store.Exclusively(ctx, "merge", func(ctx context.Context) (err error) {
		if commit, err = j.mergeInTurn(ctx, planned); err == nil {
			err = j.announce(ctx, commit)
		}
		return err
	})
	return commit, err
}

// mergeInTurn looks at the forge once more first, because the final plan may have taken minutes.
func (j *job) mergeInTurn(ctx context.Context, planned *platform.Root) (string, error) {
	r, err := j.Store.Request(ctx, j.r.ID)
	if err == nil {
		err = j.observe(ctx, r)
	}
	for renders := 0; err == nil; renders++ {
		var mr forge.MR
		if mr, err = j.tryMerge(ctx, &r, planned); !errors.Is(err, forge.ErrBehind) {
			return mr.MergeCommit, err
		}
		if renders == maxRenders {
			return "", &forge.Refusal{Reason: "the branch has to be up to date, and main keeps moving", Passing: true}
		}
		r, err = j.renderAgain(ctx, &r)
	}
	return "", err
}

func (j *job) tryMerge(ctx context.Context, r *request.Request, planned *platform.Root) (forge.MR, error) {
	main, err := j.Source.Main()
	if err != nil {
		return forge.MR{}, err
	}
	if r.OpenMR() == nil || !r.Current.Cleared || !j.stillAsPlanned(main, planned) {
		return forge.MR{}, errOvertaken
	}
	branch := r.Branch()
	if behind, err := j.leftBehind(r, main.Commit); behind || err != nil {
		return forge.MR{}, cmp.Or(err, forge.ErrBehind)
	}
	if moved, err := j.fileMoved(main, branch.Head); moved || err != nil {
		return forge.MR{}, cmp.Or(err, forge.ErrBehind)
	}
	if err := j.heedPauses(ctx); err != nil { // The turn to merge may have been long in coming.
		return forge.MR{}, err
	}
	mr, err := j.Forge.Merge(ctx, forge.Merging{Number: branch.MR.Number, Branch: branch.Name, Head: branch.Head, Title: j.subject(), Checks: j.checks(r)})
	refused := errors.Is(err, forge.ErrHeadMoved) || errors.Is(err, forge.ErrNotMergeable) || errors.Is(err, forge.ErrNoMR)
	if refused || err == nil && mr.Head != branch.Head {
		return mr, j.explainRefusal(ctx, r, err)
	}
	if err == nil {
		_, err = j.record(ctx, func(r *request.Request) { r.Merged(pointer(mr), mr.MergeCommit, true, j.Now()) })
	}
	return mr, err
}

// explainRefusal looks for what a person did at the last moment. A branch that conflicts with main, though its slot has not
// changed there, only has to be written again.
func (j *job) explainRefusal(ctx context.Context, r *request.Request, refusal error) error {
	if err := j.observe(ctx, *r); err != nil {
		return err
	}
	main, err := j.Source.Main()
	if err != nil {
		return err
	}
	slot, err := main.Slot(j.r.Slot)
	if err == nil && j.r.SlotFits(slot) && errors.Is(refusal, forge.ErrNotMergeable) {
		return forge.ErrBehind
	}
	return j.conflict()
}

// fileMoved reports that a shared file has changed on main since head left it. Git would merge the two line by line, or not at all.
func (j *job) fileMoved(main *platform.Snapshot, head string) (bool, error) {
	if !j.r.Slot.Shared() {
		return false, nil
	}
	fork, err := j.Repo.Fork(main.Commit, head)
	if err != nil {
		return false, err
	}
	base, err := j.Repo.Tree(fork.Base)
	if err != nil {
		return false, err
	}
	then, thenErr := platform.ReadFile(base, j.r.Slot.File)
	now, err := platform.ReadFile(main.Files, j.r.Slot.File)
	return then != now, errors.Join(thenErr, err)
}

// renderAgain makes the same edit on the newest main, which stands in for a rebase.
func (j *job) renderAgain(ctx context.Context, r *request.Request) (request.Request, error) {
	commit, err := j.push(ctx, r.Branch())
	if errors.Is(err, forge.ErrRejected) {
		err = &forge.Refusal{Reason: "the branch has to be up to date, and Sutler may not force-push to it. Update the branch on the forge"}
	}
	if err != nil {
		return *r, err
	}
	return j.record(ctx, func(r *request.Request) { r.HeadMoved(commit) })
}

// checkMerged compares the merge commit with what was planned. A merge pins only the branch's head,
// and main may have moved since the last look.
func (j *job) checkMerged(commit string, planned *platform.Root) error {
	merged, err := j.Source.At(commit)
	if err != nil {
		return err
	}
	slot, err := merged.Slot(j.r.Slot)
	if err == nil && (slot != j.r.Current.Edit.After || !j.stillAsPlanned(merged, planned)) {
		return errOvertaken
	}
	return err
}

func (j *job) stillAsPlanned(now *platform.Snapshot, planned *platform.Root) bool {
	slot, slotErr := now.Slot(j.r.Slot)
	root, err := j.root(now)
	return slotErr == nil && err == nil && j.r.SlotFits(slot) && now.SameGuardrails(planned.From) &&
		root.Inputs(j.Keys) == planned.Inputs(j.Keys) && root.SameNeighbours(planned)
}
