// Package forgewatch polls the forge for what people and external appliers do there. A webhook only brings the next look forward,
// so one that is lost, doubled or out of order costs time and nothing else.
//
// It is a loop and no job. No recorded fact says when the forge has news, its pace follows the forge's rate limits, and each
// look is compared with the last one, which is kept in memory.
package forgewatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/monitor/command"
	"github.com/sutler-portal/sutler/app/monitor/manualmr"
	"github.com/sutler-portal/sutler/app/reconcile/applier"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Watcher is set up by New and its fields, and then Run.
type Watcher struct {
	// Actions are needed on a forge that takes commands in comments.
	Actions command.Actions

	env      *step.Env
	appliers applier.Set
	every    time.Duration
	woken    chan struct{}
	// heads is where each open merge request was at the last look, and main where main was.
	heads map[int]string
	main  string
	// rewritten is true if main may have lost commits since the look before.
	rewritten bool
	waits     *waits

	mu sync.Mutex
	// named are the merge requests that Wake has asked a close look at.
	named   map[int]bool
	failure error
}

// New returns a watcher that looks once every period, when it runs.
func New(env *step.Env, appliers applier.Set, every time.Duration) *Watcher {
	return &Watcher{env: env, appliers: appliers, every: every, woken: make(chan struct{}, 1), named: map[int]bool{}, waits: newWaits()}
}

// Wake asks for a look soon, and for a close one at that merge request if number is not 0.
func (w *Watcher) Wake(number int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.named[number] = true
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// Failure says why the forge could not be read at the last look, or is nil.
func (w *Watcher) Failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

// Run watches until ctx ends. It rests between looks, so that a burst of webhooks makes few of them,
// and for longer while the forge fails.
func (w *Watcher) Run(ctx context.Context) {
	poll, shortest := time.NewTicker(w.every), min(time.Second, w.every)
	defer poll.Stop()
	for rest, all := shortest, true; ctx.Err() == nil; {
		look := func(ctx context.Context) error { return w.Look(ctx, all) }
		err := step.RecoverPanic(func() error { return w.env.Store.WithMutex(ctx, "watch", look) })
		if err != nil && ctx.Err() == nil {
			w.env.Log.WarnContext(ctx, "the forge could not be read, and will be asked again", "error", err)
		}
		if w.Failure() == nil {
			rest = shortest
		} else {
			rest = min(2*rest, time.Minute)
			w.Wake(0)
		}
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
		select {
		case <-ctx.Done():
		case <-poll.C:
			all = true
		case <-w.woken:
			all = w.Failure() != nil
		}
	}
}

// Look takes one listing however many requests are open, and reads only those that it shows a change
// to. Reviews are not in a listing: it reads those that Wake named, or all of them.
func (w *Watcher) Look(ctx context.Context, all bool) error {
	watched, err := w.env.Store.Watched(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	named := maps.Clone(w.named)
	clear(w.named)
	w.mu.Unlock()
	open, err := w.env.Forge.List(ctx)
	w.mu.Lock()
	w.failure = err
	w.mu.Unlock()
	if err != nil {
		return err
	}
	before := w.heads
	due := func(mr forge.MR) bool { return all || named[mr.Number] || before[mr.Number] != mr.Head }
	errs := []error{w.checkMain(ctx)} // One failure keeps nothing else from being looked at.
	w.waits.begin(ctx, w.env, watched)
	for _, r := range watched {
		result, err := w.follow(ctx, w.env.Unclaimed(r), open, due, named)
		switch {
		case err != nil && !errors.Is(err, step.ErrStale):
			errs = append(errs, fmt.Errorf("request %s: %w", r.ID, err))
		case result == step.Moved: // Only one thing is recorded in a look, or none if a worker has saved the request meanwhile.
			w.Wake(cmp.Or(r.Branch(), &request.Branch{}).Number())
		}
	}
	w.heads = map[int]string{}
	for _, mr := range open {
		w.heads[mr.Number] = mr.Head
	}
	if w.env.Forge.Capabilities().ManualMRs {
		errs = append(errs, manualmr.Tracker{Env: w.env, Actions: w.Actions}.Track(ctx, open, due))
	}
	errs = append(errs, w.env.Forge.Reviews().AnswerQueue(ctx)) // It goes by the statuses that were set above.
	return errors.Join(errs...)
}

// checkMain loads the catalog of a new main, logs a broken one once, and tells the other nodes.
func (w *Watcher) checkMain(ctx context.Context) error {
	main, err := w.env.Source.Main()
	if err != nil {
		return err
	}
	if main.Commit == w.main {
		w.rewritten = false
		return nil
	}
	if main.Broken != nil {
		w.env.Log.ErrorContext(ctx, "sutler.hcl is broken, so the last good one stays in use", "commit", main.Commit, "error", main.Broken)
	}
	w.rewritten = w.main == "" || !w.env.Repo.Contains(main.Commit, w.main)
	w.main = main.Commit
	return replica.AnnounceMain(ctx, w.env, main.Commit)
}

// follow records the first thing that has happened to a request on the forge, or on main.
func (w *Watcher) follow(
	ctx context.Context, j *step.Job, open []forge.MR, due func(forge.MR) bool, named map[int]bool,
) (step.Result, error) {
	r := j.Request
	// This comes at every look: an applier's status moves no head, and its webhook names no merge request.
	if result, err := w.appliers.For(r).Poll(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	if r.OpenMR() == nil {
		return step.Continue, nil
	}
	held, err := slotOnMain(j)
	if err != nil {
		return step.Continue, err
	}
	if result, err := w.followMR(ctx, j, held, open, due); result != step.Continue || err != nil {
		return result, err
	}
	if r.Current.Hold != nil || r.Current.Apply != nil || r.SlotFits(held) {
		return w.waits.follow(ctx, j, named[r.OpenMR().Number], w.every)
	}
	// It tells of a conflict before reviewers spend their time on the request.
	conflict := step.Conflict(r.Slot).Hold
	conflict.At = j.Now()
	return step.Saved(j.Save(ctx, step.Untouched, func(r *request.Request) { r.HoldFor(conflict) }))
}

func slotOnMain(j *step.Job) (request.Content, error) {
	main, err := j.Source.Main()
	if err != nil {
		return request.Content{}, err
	}
	held, err := main.Held(j.Request)
	if _, unreadable := errors.AsType[*tfvars.Refusal](err); unreadable {
		return j.Request.Current.Edit.Before, nil // It may be fixed before the request's next step, which would hold it.
	}
	return held, err
}

// followMR reads the request's merge request only as closely as the listing, and the slot on main, call for.
func (w *Watcher) followMR(
	ctx context.Context, j *step.Job, onMain request.Content, open []forge.MR, due func(forge.MR) bool,
) (step.Result, error) {
	branch := j.Request.Branch()
	i := slices.IndexFunc(open, func(mr forge.MR) bool { return mr.Number == branch.MR.Number && mr.Branch == branch.Name })
	if mergedOrClosed := i < 0 || onMain == j.Request.Current.Edit.After; mergedOrClosed {
		return mergerequest.Observe(ctx, j)
	}
	mr := open[i]
	touched := !branch.Tainted && (mr.Retargeted || mr.Head != branch.Head)
	switch {
	case touched, w.rewritten && mergerequest.HasDroppedCommits(j):
		return mergerequest.Observe(ctx, j)
	case !due(mr):
		return step.Continue, nil
	case mr.Head != branch.Head:
		return step.Continue, mergerequest.RefuseForeignCommit(ctx, j, mr)
	}
	statusErr := mergerequest.KeepApprovalPending(ctx, j, mr) // Its failure must not keep a review from counting.
	result, err := mergerequest.CountReviews(ctx, j, mr)
	if statusErr != nil {
		return step.Continue, statusErr
	}
	if result != step.Continue || err != nil {
		return result, err
	}
	return w.readApplyComments(ctx, j)
}
