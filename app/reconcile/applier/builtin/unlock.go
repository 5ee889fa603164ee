package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

const wasFree = "It was not locked any more."

// Unlock releases the lock of the request's own interrupted apply, and no other.
func (a *Applier) Unlock(ctx context.Context, j *step.Job) (step.Result, error) {
	defer a.DiscardWorkspace(ctx, j)
	detail, err := a.releaseLock(ctx, j)
	if refusal, refused := errors.AsType[*step.HoldError](err); refused {
		return step.Saved(j.Save(ctx, step.Always, func(r *request.Request) { r.Work().NotUnlocked(refusal.Message, j.Now()) }))
	}
	if err != nil {
		return step.Continue, err
	}
	return step.Saved(j.Save(ctx, step.Always, func(r *request.Request) { r.Work().Unlocked(detail, j.Now()) }))
}

// releaseLock returns a detail for the timeline. A *step.HoldError says why it has not released the lock.
func (a *Applier) releaseLock(ctx context.Context, j *step.Job) (detail string, err error) {
	var interrupted *request.Apply
	for _, rev := range j.Request.Revisions() {
		if rev.Apply != nil && rev.Apply.Result == request.Unseen {
			interrupted = rev.Apply
		}
	}
	root, err := appliedRoot(ctx, j, interrupted)
	if err != nil {
		return "", err
	}
	if !root.BuiltInState() {
		return a.releaseInOtherBackend(ctx, j, root)
	}
	// Only an apply can lock here, and none but this request's has the root.
	lock, err := j.Store.StateLock(ctx, j.Request.Root)
	if errors.Is(err, store.ErrNotFound) {
		return wasFree, nil
	}
	if err != nil {
		return "", err
	}
	return "", j.Store.UnlockState(ctx, j.Request.Root, lock.ID)
}

// releaseInOtherBackend is for a backend that people may also use by hand.
func (a *Applier) releaseInOtherBackend(ctx context.Context, j *step.Job, root *platform.Root) (detail string, err error) {
	rn, err := a.Host.Unlogged(root, string(j.Request.ID))
	if err != nil {
		return "", err
	}
	detail, err = forceUnlock(ctx, j.Request, rn, root)
	if errors.Is(err, runner.ErrEngine) {
		j.Log.ErrorContext(ctx, "the state could not be unlocked", "request", j.Request.ID, "error", rn.Secrets.Scrub(err.Error()))
		return "", step.Hold(request.HoldSetup, askAnAdmin)
	}
	return detail, err
}

func forceUnlock(ctx context.Context, r *request.Request, rn *enginerun.Run, root *platform.Root) (detail string, err error) {
	if err := rn.LoadCredentials(ctx, config.ApplyPhase); err != nil {
		return "", err
	}
	if err := rn.LoadTeamSecrets(ctx, r.Root, r.Current.Values()); err != nil {
		return "", err
	}
	spec, _, err := workDirectory(r, root)
	if err != nil {
		return "", err
	}
	if err := rn.Init(ctx, spec); err != nil {
		return "", err
	}
	lock, err := rn.Workspace.FindLock(ctx, rn.Env)
	switch {
	case err != nil:
		return "", err
	case lock == nil:
		return wasFree, nil
	case !r.OrphanedLock.Covers(lock.Taken):
		message := fmt.Sprintf("The lock does not belong to this request. %s took it at %s.", lock.Who, request.Moment(lock.Taken))
		return "", step.Hold(request.HoldSetup, message)
	}
	return "", rn.Workspace.ForceUnlock(ctx, rn.Env, *lock)
}
