package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// snapshot fetches a commit that another node has merged.
func (j *job) snapshot(ctx context.Context, commit string) (*platform.Snapshot, error) {
	at, err := j.Source.At(commit)
	if err != nil && j.Forge.Fetch(ctx) == nil {
		return j.Source.At(commit)
	}
	return at, err
}

// appliedRoot is the root as an apply had it. If main has been rewritten and that commit is gone, it is the root on main,
// provided that this has the same state.
func (j *job) appliedRoot(ctx context.Context, apply *request.Apply) (*platform.Root, error) {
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
	root, err := j.root(at)
	if err != nil {
		return nil, needsMending(err)
	}
	if gone && root.BackendDigest(j.Keys) != apply.Backend {
		return nil, needsMending(errors.New("the commit that was applied is gone, and on main the root has another state backend"))
	}
	return root, nil
}

// appliedRun sets up a run on the root that was applied, knowing the secrets of the applied plan.
func (j *job) appliedRun(ctx context.Context, id request.RunID) (*run, *platform.Root, error) {
	root, err := j.appliedRoot(ctx, j.r.Current.Apply)
	if err != nil {
		return nil, nil, err
	}
	rn, err := j.newRun(ctx, id, root)
	if err != nil {
		return nil, nil, err
	}
	return rn, root, rn.learnSavedPlan(ctx)
}

// learnSavedPlan tells a run of the secrets in the plan that its work directory holds, if that has one.
func (rn *run) learnSavedPlan(ctx context.Context) error {
	reading, done := context.WithCancel(ctx)
	defer done() // A large plan is not kept while the apply runs, so others need not wait for that.
	planJSON, err := rn.workspace.ReadSavedPlan(reading)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = plan.Parse(planJSON, &rn.secrets, nil)
	return err
}

// followingRun sets up a run that scrubs the log of the apply under way. An error means that its output cannot be made safe to show.
// The root is nil if that cannot be read either.
func (j *job) followingRun(ctx context.Context) (*run, *platform.Root, error) {
	apply := j.r.Current.Apply
	root, err := j.appliedRoot(ctx, apply)
	if err != nil {
		return nil, nil, err
	}
	engine, err := j.engineFor(root)
	engineMissing := err != nil
	if engineMissing {
		engine = j.Runner
	}
	rn := j.loggedRun(ctx, apply.Run, engine, root)
	rn.engineMissing = engineMissing

	sealed, err := rn.workspace.KeptSecrets()
	switch {
	case errors.Is(err, fs.ErrNotExist): // An earlier version of Sutler has started it.
		err = j.learnSecrets(ctx, rn)
	case err == nil:
		err = j.unseal(rn, sealed)
	}
	if err != nil {
		return nil, root, err
	}
	if err := rn.learnSavedPlan(ctx); err != nil {
		return nil, root, err
	}
	return rn, root, nil
}
