package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// aftermath is what an apply has left.
type aftermath struct {
	result request.Result
	detail string
	// locked is true if its lock may still be on the state.
	locked bool
}

// tidyState does for an engine that ended by itself what it could not do while the built-in backend was down: save, and unlock.
// The lock of one that was killed stays, since nobody knows what it did. root is nil if it cannot be read.
func (j *job) tidyState(ctx context.Context, root *platform.Root, ending runner.Ending) (after aftermath, err error) {
	ws, run := j.workspace(), j.r.Current.Apply.Run
	var said []string
	if reason := ws.StopReason(); reason != "" {
		said = append(said, "It was stopped because "+reason+".")
	}
	if after.result = request.Unseen; ending == runner.ApplyFailed {
		after.result = request.Errored
	}
	builtIn := root != nil && root.BuiltInState()
	if unsaved, err := ws.UnsavedState(ctx); err == nil && json.Valid(unsaved) && builtIn {
		if err = j.State.SaveFor(ctx, j.r.Root, run, unsaved); err == nil {
			said, err = append(said, "The engine could not reach its state, which Sutler has now saved for it. A new plan shows whether anything is left to do."), ws.DropUnsavedState()
		}
		if err != nil && !errors.Is(err, store.ErrNotLocked) {
			return after, err
		}
	}
	rescued, err := ws.RescueState()
	if err != nil {
		return after, err
	}
	if rescued != "" {
		after.result, said = request.Unseen, append(said, "The state could not be saved. An admin will find it on the server, at "+rescued+".")
	}
	after.detail, after.locked = strings.Join(said, " "), after.result == request.Unseen
	if root != nil && !builtIn {
		return after, nil
	}
	lock, err := j.Store.StateLock(ctx, j.r.Root)
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && lock.Run != run:
		after.locked, err = after.locked && !builtIn, nil
	case err == nil && !after.locked:
		err = j.Store.UnlockState(ctx, j.r.Root, lock.ID)
	}
	return after, err
}

// unlock releases the lock of the request's own interrupted apply, and no other.
func (j *job) unlock(ctx context.Context) error {
	defer j.discardWorkspace(ctx)
	detail, err := j.release(ctx)
	refusal, refused := errors.AsType[*holdError](err)
	if err != nil && !refused {
		return err
	}
	_, err = j.Store.Record(ctx, j.claim, func(r *request.Request) error {
		if refused {
			r.NotUnlocked(refusal.message, j.Now())
		} else {
			r.Unlocked(detail, j.Now())
		}
		return nil
	})
	return err
}

const wasFree = "It was free already."

func (j *job) release(ctx context.Context) (detail string, err error) {
	var interrupted *request.Apply
	for _, rev := range j.r.Revisions() {
		if rev.Apply != nil && rev.Apply.Result == request.Unseen {
			interrupted = rev.Apply
		}
	}
	root, err := j.appliedRoot(ctx, interrupted)
	if err != nil {
		return "", err
	}
	if !root.BuiltInState() {
		return j.releaseElsewhere(ctx, root)
	}
	// Only an apply can lock here, and none but this request's has the root.
	lock, err := j.Store.StateLock(ctx, j.r.Root)
	if errors.Is(err, store.ErrNotFound) {
		return wasFree, nil
	} else if err != nil {
		return "", err
	}
	return "", j.Store.UnlockState(ctx, j.r.Root, lock.ID)
}

// releaseElsewhere is for a backend that people may also use by hand.
func (j *job) releaseElsewhere(ctx context.Context, root *platform.Root) (detail string, err error) {
	rn, err := j.runOn(root, string(j.r.ID))
	if err != nil {
		return "", err
	}
	if _, _, err = j.fetchCredentials(ctx, rn, config.ApplyPhase); err == nil {
		err = j.prepare(rn, root)
	}
	if err == nil {
		err = rn.workspace.Init(ctx, rn.env, rn)
	}
	var lock *runner.Lock
	if err == nil {
		lock, err = rn.workspace.FindLock(ctx, rn.env)
	}
	switch {
	case err != nil:
	case lock == nil:
		return wasFree, nil
	case !j.r.Stranded.Covers(lock.Taken):
		return "", &holdError{message: fmt.Sprintf("The lock is not this request's: %s took it at %s.", lock.Who, request.Moment(lock.Taken))}
	default:
		err = rn.workspace.ForceUnlock(ctx, rn.env, *lock)
	}
	if !errors.Is(err, runner.ErrEngine) {
		return "", err
	}
	j.Log.ErrorContext(ctx, "the state could not be unlocked", "request", j.r.ID, "error", rn.secrets.Scrub(err.Error()))
	return "", &holdError{message: "An admin will find the cause in the server's log."}
}
