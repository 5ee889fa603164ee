// Package reconcile is the worker. It carries out the step that a request's facts call for, and records the result.
// Every step may be repeated after a crash, except the apply. The packages below this one hold the steps.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/applier"
	"github.com/sutler-portal/sutler/app/reconcile/applier/builtin"
	"github.com/sutler-portal/sutler/app/reconcile/applier/external"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/links"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Worker moves requests forward.
type Worker struct {
	*step.Env
	// BuiltIn is the applier that runs the engine on this node.
	BuiltIn *builtin.Applier
	// Node names this node in claims.
	Node string
	// Environments are the only ones that it works on. None means all.
	Environments []string
	// Stopping, which may be nil, is closed when the server is. From then on only applies are seen to their end.
	Stopping <-chan struct{}
	// StepFailed, which may be nil, hears of each step that will be tried again.
	StepFailed func(request.Step)

	// busy holds the requests whose work directory is in use. A claim that has lapsed in an outage does not show that.
	busy sync.Map
}

// Appliers returns one applier of each kind.
func (w *Worker) Appliers() applier.Set {
	return applier.Set{BuiltIn: w.BuiltIn, External: external.Applier{}}
}

// work does one step after another. It returns the version at which there was nothing more to do, or 0 to be woken again.
func (w *Worker) work(ctx context.Context, claim store.Claim, queue store.Queue) (int64, error) {
	for {
		r, err := w.Store.Request(ctx, claim.Request)
		if err != nil {
			return 0, err
		}
		j, next := w.Claimed(claim, r), r.Next()
		switch {
		case next == request.Wait:
			return r.Version, nil
		case r.Work().BackingOff(w.Now()):
			reportWhileWaiting(ctx, j)
			return r.Version, nil
		case store.QueueOf(next) != queue, !w.serves(&r), w.leaves(next):
			return 0, nil
		}
		result, err := w.doUntilStopped(ctx, j, next)
		if err == nil && result == step.Blocked {
			reportWhileWaiting(ctx, j)
			return r.Version, endBackoff(ctx, j)
		}
		if err != nil && w.leaves(next) {
			return 0, nil
		}
		if err := w.settle(ctx, j, next, err); err != nil {
			return 0, err
		}
	}
}

// do carries out one step.
func (w *Worker) do(ctx context.Context, j *step.Job, next request.Step) (step.Result, error) {
	applies := w.Appliers().For(j.Request)
	switch next {
	case request.Resolve:
		return links.Resolve(ctx, j)
	case request.Propose:
		if result, err := catchUp(ctx, j); result != step.Continue || err != nil {
			return result, err
		}
		if err := mergerequest.Dequeue(ctx, j); err != nil { // A forge may refuse a push to a queued branch.
			return step.Continue, err
		}
		return proposeAndPlan(ctx, j, applies)
	case request.MakePlan:
		if err := w.Forge.Fetch(ctx); err != nil {
			return step.Continue, err
		}
		if result, err := applier.Choose(ctx, j, step.SameRevision); result != step.Continue || err != nil {
			return result, err
		}
		return applies.Plan(ctx, j)
	case request.TakeLane:
		return takeLane(ctx, j)
	case request.Land:
		if result, err := catchUp(ctx, j); result != step.Continue || err != nil {
			return result, err
		}
		if result, err := assess.RecheckConsent(ctx, j, assess.Confirmed); result != step.Continue || err != nil {
			return result, err
		}
		return land(ctx, j, applies)
	case request.Follow, request.MergeApplied:
		return applies.Finish(ctx, j)
	case request.Publish:
		if result, err := recordOwner(ctx, j); result != step.Continue || err != nil {
			return result, err
		}
		return applies.Publish(ctx, j)
	case request.Unlock:
		return w.BuiltIn.Unlock(ctx, j) // Only its own applies leave a lock that Sutler knows of.
	case request.Report:
		if j.Request.Closed != nil {
			w.BuiltIn.DiscardWorkspace(ctx, j) // A crash may have left one.
		}
		return mergerequest.Report(ctx, j)
	}
	return step.Continue, fmt.Errorf("unknown step %q", next)
}

// catchUp records what people have done on the forge, and who applies the root by now. A step that writes to the forge starts so.
func catchUp(ctx context.Context, j *step.Job) (step.Result, error) {
	if result, err := mergerequest.Observe(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	return applier.Choose(ctx, j, step.SameRevision)
}

// proposeAndPlan does both at once: a plan runs on main plus the edit, and needs no merge request.
func proposeAndPlan(ctx context.Context, j *step.Job, applies applier.Applier) (step.Result, error) {
	if j.Request.Current.Plan != nil {
		return mergerequest.Propose(ctx, j)
	}
	planned := make(chan error, 1)
	go func() {
		planned <- step.RecoverPanic(func() error {
			_, err := applies.Plan(ctx, j)
			return err
		})
	}()
	_, proposeErr := mergerequest.Propose(ctx, j)
	// Joined with ErrStale, the other one's failure would be taken for harmless.
	failures := slices.DeleteFunc([]error{proposeErr, <-planned}, func(err error) bool { return errors.Is(err, step.ErrStale) })
	return step.Moved, errors.Join(failures...)
}

// takeLane makes the request the one that lands on its root, or records why it has to wait.
func takeLane(ctx context.Context, j *step.Job) (step.Result, error) {
	if result, err := j.RecordPause(ctx); result != step.Continue || err != nil {
		return result, err
	}
	if !j.Request.Work().WantsLane() {
		return step.Blocked, nil
	}
	if result, err := links.AwaitOthers(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	taken, err := j.TakeLane(ctx)
	if taken || err != nil {
		return step.Moved, err
	}
	others, err := j.Store.Landing(ctx, j.Request, j.Now())
	if err != nil {
		return step.Continue, err
	}
	behindRepair := slices.ContainsFunc(others, func(other request.Request) bool { return other.NeedsRepair() && !other.Lane })
	if j.Request.Work().KnowsLaneDenied(behindRepair) {
		return step.Blocked, nil
	}
	_, err = j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().LaneDenied(behindRepair, j.Now()) })
	return step.Blocked, err
}

// land also records a freeze that has begun at the last moment, for which the store has refused to let the apply start.
func land(ctx context.Context, j *step.Job, applies applier.Applier) (step.Result, error) {
	if result, err := links.CheckCurrent(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	result, err := applies.Land(ctx, j)
	if !errors.Is(err, store.ErrFrozen) {
		return result, err
	}
	_, err = j.RecordPause(ctx)
	return step.Moved, err
}

// reportWhileWaiting tells the forge of an approved request that cannot go on yet. Its report would otherwise wait for its landing.
func reportWhileWaiting(ctx context.Context, j *step.Job) {
	if j.Request.Next().Landing() || j.Request.Current.LinkWait != "" {
		mergerequest.ReportInPassing(ctx, j)
	}
}
