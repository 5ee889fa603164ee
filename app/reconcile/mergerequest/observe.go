package mergerequest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// transition is a change to a request.
type transition func(*request.Request)

// Observe brings main up to date, reads the request's merge request and records what people have done to it.
// It returns Continue if they have done nothing.
func Observe(ctx context.Context, j *step.Job) (step.Result, error) {
	branch := j.Request.Branch()
	if branch == nil || branch.Merge != nil || len(branch.Commits) == 0 && branch.MR == nil {
		return step.Continue, j.Forge.Fetch(ctx)
	}
	mr, err := j.Forge.Find(ctx, branch.Name, branch.Number())
	switch {
	case errors.Is(err, forge.ErrNoMR) && branch.MR == nil:
		return step.Continue, nil // It has not been opened yet.
	case errors.Is(err, forge.ErrNoMR):
		mr = forge.MR{State: forge.Closed} // Someone deleted it.
	case err != nil:
		return step.Continue, err
	}
	change, err := interpret(j, mr)
	if err != nil {
		return step.Continue, err
	}
	if change != nil {
		return step.Saved(j.Save(ctx, step.Untouched, change))
	}
	return CountReviews(ctx, j, mr)
}

// interpret returns the transition that mr calls for, or nil.
func interpret(j *step.Job, mr forge.MR) (transition, error) {
	r, branch, now := j.Request, j.Request.Branch(), j.Now()
	ours := slices.Contains(branch.Commits, mr.Head)
	switch {
	case mr.Retargeted && mr.State != forge.Closed:
		if branch.Tainted {
			return nil, nil
		}
		return func(r *request.Request) { r.Proposal().Retargeted(now) }, nil
	case mr.State == forge.Merged:
		intact, err := mergedOnlyEdit(j, mr)
		return func(r *request.Request) { r.Proposal().Merged(reference(mr), mr.MergeCommit, intact, now) }, err
	case mr.State == forge.Closed && (!branch.Tainted || !r.NeedsRepair()):
		return func(r *request.Request) { r.Proposal().ClosedOnForge(now) }, nil
	case branch.Tainted:
		return nil, nil
	case ours && (branch.Stale || branch.Revision != r.Current.Number):
		return nil, nil // It is about to be written again.
	case ours && mr.Head == branch.Head:
		return followRewrite(j)
	}
	main, err := j.Source.Main()
	if err != nil {
		return nil, err
	}
	if intact, err := carriesOnlyEdit(j, main.Commit, mr.Head); !intact {
		return func(r *request.Request) { r.Proposal().ForeignCommit(now) }, err
	}
	return func(r *request.Request) { r.Proposal().HeadMoved(mr.Head) }, nil
}

// mergedOnlyEdit looks at what main gained, since the head may be gone after a squash. A rebase or a fast-forward brings each of
// the branch's commits, and there are several where force pushes are banned.
func mergedOnlyEdit(j *step.Job, mr forge.MR) (bool, error) {
	first := mr.MergeCommit
	for range max(len(j.Request.Branch().Commits), 1) {
		before, err := j.Repo.Parent(first)
		if err != nil {
			return false, err
		}
		if intact, err := carriesOnlyEdit(j, before, mr.MergeCommit); intact || err != nil {
			return intact, err
		}
		earlier, err := j.Repo.Describe(before)
		if err != nil || commitstyle.RequestIn(earlier.Message) != j.Request.ID {
			return false, err
		}
		first = before
	}
	return false, nil
}

// carriesOnlyEdit reports whether merging head into main would make the revision's edit and no other.
func carriesOnlyEdit(j *step.Job, main, head string) (bool, error) {
	r := j.Request
	fork, err := j.Repo.Fork(main, head)
	if err != nil {
		return false, err
	}
	if fork.AmbiguousBase || changesOtherFiles(r, fork) {
		return false, nil
	}
	base, err := j.Repo.Tree(fork.Base)
	if err != nil {
		return false, err
	}
	files, err := j.Repo.Tree(head)
	if err != nil {
		return false, err
	}
	want, wantErr := platform.EditedFiles(base, r)
	got, err := readFiles(files, r)
	return wantErr == nil && err == nil && maps.Equal(got, want), nil
}

func changesOtherFiles(r *request.Request, fork gitrepo.Fork) bool {
	return slices.ContainsFunc(fork.Files, func(file string) bool { return !slices.Contains(r.Files(), file) })
}

// readFiles returns, by name, what the request's files hold in a tree.
func readFiles(tree fs.FS, r *request.Request) (map[string]request.Content, error) {
	files := map[string]request.Content{}
	for _, name := range r.Files() {
		content, err := slot.ReadFile(tree, name)
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	return files, nil
}
