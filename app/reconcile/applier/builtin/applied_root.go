package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// appliedRoot is the root as an apply had it. If main has been rewritten and that commit is gone, it is the root on main,
// provided that this has the same state.
func appliedRoot(ctx context.Context, j *step.Job, apply *request.Apply) (*platform.Root, error) {
	if !j.Repo.Has(apply.Commit) {
		if err := j.Forge.Fetch(ctx); err != nil {
			return nil, fmt.Errorf("fetch the commit that was applied: %w", err)
		}
	}
	gone := !j.Repo.Has(apply.Commit)
	var at *platform.Snapshot
	var err error
	if gone {
		at, err = j.Source.Main()
	} else {
		at, err = j.Source.At(apply.Commit)
	}
	if err != nil {
		return nil, err
	}
	root, err := j.RootAt(at)
	if err != nil {
		return nil, step.RepoFault(err)
	}
	if gone && root.BackendDigest(j.Keys) != apply.Backend {
		return nil, step.RepoFault(errors.New("the commit that was applied no longer exists, and the main branch names another state backend"))
	}
	return root, nil
}
