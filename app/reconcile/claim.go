package reconcile

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Advance claims a request, and does its steps for as long as they belong to queue.
func (w *Worker) Advance(ctx context.Context, id request.ID, queue store.Queue) error {
	free, ok := w.ReserveWorkspace(id)
	if !ok {
		return w.Store.WakeAgain(ctx, id)
	}
	defer free()
	claim, err := w.Store.Claim(ctx, id, w.Node)
	if errors.Is(err, store.ErrClaimed) {
		return nil
	}
	if err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	go w.heartbeat(working, claim, stop)
	settled, err := w.work(working, claim, queue)
	stop(nil)
	free() // Before the release, which may wake the request at once.
	if ctx.Err() != nil {
		err = nil // The server is stopping. The next one goes on from the facts.
	}
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.ClaimLife/2)
	defer cancel()
	return errors.Join(err, w.Store.Release(brief, claim, settled))
}

// ReserveWorkspace keeps everyone else in this process out of a request's work directory until free is called.
// ok is false if it is in use.
func (w *Worker) ReserveWorkspace(id request.ID) (free func(), ok bool) {
	if _, taken := w.busy.LoadOrStore(id, true); taken {
		return nil, false
	}
	return sync.OnceFunc(func() { w.busy.Delete(id) }), true
}

// heartbeat keeps the claim. It stops the work when it cannot get through, since another node may then be given the request.
func (w *Worker) heartbeat(ctx context.Context, claim store.Claim, stop context.CancelCauseFunc) {
	lapse := time.AfterFunc(store.ClaimLife, func() { stop(store.ErrClaimLost) })
	defer lapse.Stop()
	step.Every(ctx, store.ClaimLife/4, func() {
		asked := time.Now()
		if err := w.Store.Heartbeat(ctx, claim); err == nil {
			lapse.Reset(store.ClaimLife - time.Since(asked))
		} else if errors.Is(err, store.ErrClaimLost) {
			stop(err)
		}
	})
}

// serves reports whether the next step is this node's to do. An apply that it has started is, whatever it has been restarted for.
func (w *Worker) serves(r *request.Request) bool {
	if r.Next() == request.Follow && r.Current.Apply.Node == w.Node {
		return true
	}
	return store.Node{Works: true, Environments: w.Environments}.Serves(r.Resource.Environment)
}

// doUntilStopped cancels the step when the server stops, unless it sees an apply to its end.
func (w *Worker) doUntilStopped(ctx context.Context, j *step.Job, next request.Step) (result step.Result, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if !seesApplyOut(next) {
		go step.When(ctx, w.Stopping, stop)
	}
	err = step.RecoverPanic(func() (err error) {
		result, err = w.do(ctx, j, next)
		return err
	})
	return result, err
}

func seesApplyOut(next request.Step) bool { return next == request.Follow || next == request.Publish }

// leaves reports that the server is stopping, and that the step is for another node, or for the next start.
func (w *Worker) leaves(next request.Step) bool {
	select {
	case <-w.Stopping:
		return !seesApplyOut(next)
	default:
		return false
	}
}
