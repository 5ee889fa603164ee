package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// tidyState does for an engine that ended by itself what it could not do while the built-in backend was down: save, and unlock.
// The lock of one that was killed stays, since nobody knows what it did. root is nil if it cannot be read.
func (a *Applier) tidyState(ctx context.Context, j *step.Job, root *platform.Root, ending runner.Ending) (request.ApplyEnd, error) {
	ws := a.workspace(j)
	end := request.ApplyEnd{Result: request.Unseen}
	if ending == runner.ApplyFailed {
		end.Result = request.Errored
	}
	var said []string
	if reason := ws.StopReason(); reason != "" {
		said = append(said, "It was stopped because "+reason+".")
	}
	builtIn := root != nil && root.BuiltInState()
	if builtIn {
		saved, err := a.saveUnsavedState(ctx, j)
		if err != nil {
			return end, err
		}
		if saved {
			said = append(said, "The apply could not save its record of what exists (the Terraform state), so Sutler has saved it. "+
				"A new plan shows whether anything is left to do.")
		}
	}
	rescued, err := ws.RescueState()
	if err != nil {
		return end, err
	}
	if rescued != "" {
		end.Result = request.Unseen
		said = append(said, "The Terraform state could not be saved. An admin can find it on the server, at "+rescued+".")
	}
	if strings.HasSuffix(rescued, runner.SealedStateSuffix) {
		said = append(said, "That file is encrypted, and the command sutler state decrypt opens it.")
	}
	end.Detail = strings.Join(said, " ")
	end.MayHoldLock = end.Result == request.Unseen
	if root != nil && !builtIn {
		return end, nil // Sutler cannot see the lock of another backend.
	}

	lock, err := j.Store.StateLock(ctx, j.Request.Root)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return end, err
	}
	if holdsLock := err == nil && lock.Run == j.Request.Current.Apply.Run; !holdsLock {
		end.MayHoldLock = end.MayHoldLock && !builtIn // A root that cannot be read may have another backend.
		return end, nil
	}
	if end.MayHoldLock {
		return end, nil
	}
	return end, j.Store.UnlockState(ctx, j.Request.Root, lock.ID)
}

// saveUnsavedState stores the state that the engine has left in its work directory, if there is one and the apply still has the lock.
func (a *Applier) saveUnsavedState(ctx context.Context, j *step.Job) (saved bool, err error) {
	ws := a.workspace(j)
	unsaved, err := ws.UnsavedState(ctx)
	if usable := err == nil && json.Valid(unsaved); !usable {
		return false, nil // RescueState keeps whatever is there.
	}
	err = a.Host.State.SaveFor(ctx, j.Request.Root, j.Request.Current.Apply.Run, unsaved)
	if errors.Is(err, store.ErrNotLocked) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, ws.DropUnsavedState()
}
