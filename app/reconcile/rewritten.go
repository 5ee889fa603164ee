package reconcile

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// leftBehind reports that the request's branch carries commits that are neither its own nor on main, as it does once main's history
// has been rewritten. A merge would then conflict, or bring back what was dropped.
func (w *Worker) leftBehind(r *request.Request, main string) (bool, error) {
	branch := r.Branch()
	start, own := branch.Head, 0
	for slices.Contains(branch.Commits, start) {
		parent, err := w.Repo.Parent(start)
		if err != nil {
			return false, fmt.Errorf("find where the branch starts: %w", err)
		}
		start = parent
		own++
	}
	if start != main && !w.Repo.Holds(main, start) {
		return true, nil
	}
	if own < 2 {
		return false, nil
	}
	// A person has merged main into the branch, and that main may be gone.
	intact, err := w.carriesOnlyEdit(*r, main, branch.Head)
	return !intact, err
}

// followRewrite returns the transition that has a branch written again which is left behind, or nil.
func (w *Worker) followRewrite(r request.Request) (func(*request.Request), error) {
	if !r.MayRewriteBranch() {
		return nil, nil
	}
	main, err := w.Source.Main()
	if err != nil {
		return nil, err
	}
	behind, err := w.leftBehind(&r, main.Commit)
	if err != nil || !behind {
		return nil, err
	}
	return func(r *request.Request) { r.LeftBehind(w.Now()) }, nil
}

// mustRewrite reports whether the request's branch is left behind, and may be written again now.
func (w *Worker) mustRewrite(r request.Request) bool {
	change, _ := w.followRewrite(r) // The look before the merge meets the same error, and reports it.
	return change != nil
}
