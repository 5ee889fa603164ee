package reconcile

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
)

// Watcher polls the forge for what people do there. A webhook only brings the next look forward, so
// one that is lost, doubled or out of order costs time and nothing else.
type Watcher struct {
	worker *Worker
	every  time.Duration
	woken  chan struct{}
	// heads is where each open merge request was at the last look, and main where main was.
	heads map[int]string
	main  string
	// rewritten is true if main may have lost commits since the look before.
	rewritten bool

	mu      sync.Mutex
	named   map[int]bool
	failure error
}

// NewWatcher looks once every period, when it runs.
func NewWatcher(w *Worker, every time.Duration) *Watcher {
	return &Watcher{worker: w, every: every, woken: make(chan struct{}, 1), named: map[int]bool{}}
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
		if err := survive(func() error { return w.worker.Store.Exclusively(ctx, "watch", look) }); err != nil && ctx.Err() == nil {
			w.worker.Log.WarnContext(ctx, "the forge could not be read, and will be asked again", "error", err)
		}
		if rest = min(2*rest, time.Minute); w.Failure() == nil {
			rest = shortest
		} else {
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
	watched, err := w.worker.Store.Watched(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	named := maps.Clone(w.named)
	clear(w.named)
	w.mu.Unlock()
	open, err := w.worker.Forge.List(ctx)
	w.mu.Lock()
	w.failure = err
	w.mu.Unlock()
	if err != nil {
		return err
	}
	before, errs := w.heads, []error{w.checkMain(ctx)}
	due := func(mr forge.MR) bool { return all || named[mr.Number] || before[mr.Number] != mr.Head }
	for _, r := range watched {
		if err := w.follow(ctx, r, open, due); errors.Is(err, errOvertaken) {
			w.Wake(cmp.Or(r.Branch(), &request.Branch{}).Number()) // A worker may have saved the request meanwhile, and then what was seen is not recorded.
		} else if err != nil {
			errs = append(errs, fmt.Errorf("request %s: %w", r.ID, err))
		}
	}
	w.heads = map[int]string{}
	for _, mr := range open {
		if w.heads[mr.Number] = mr.Head; w.worker.Hosted != nil && due(mr) {
			errs = append(errs, w.worker.gate(ctx, mr, open))
		}
	}
	return errors.Join(append(errs, w.worker.endTrials(ctx, open))...)
}

// checkMain loads the catalog of a new main, and logs a broken one once.
func (w *Watcher) checkMain(ctx context.Context) error {
	main, err := w.worker.Source.Main()
	if err != nil {
		return err
	}
	if main.Broken != nil && main.Commit != w.main {
		w.worker.Log.ErrorContext(ctx, "sutler.hcl is broken, so the last good one stays in use", "commit", main.Commit, "error", main.Broken)
	}
	if main.Commit != w.main {
		err = w.worker.announce(ctx, main.Commit)
	}
	w.rewritten = main.Commit != w.main && (w.main == "" || !w.worker.Repo.Holds(main.Commit, w.main))
	w.main = main.Commit
	return err
}

func (w *Watcher) follow(ctx context.Context, r request.Request, open []forge.MR, due func(forge.MR) bool) error {
	if r.Current.External != nil { // A status moves no head, and its webhook names no merge request.
		if err := w.worker.followApplier(ctx, r); err != nil || r.OpenMR() == nil {
			return err
		}
	}
	main, err := w.worker.Source.Main()
	if err != nil {
		return err
	}
	slot, err := main.Slot(r.Slot)
	if _, unreadable := errors.AsType[*tfvars.Refusal](err); unreadable {
		slot, err = r.Current.Edit.Before, nil // It may be mended before the request's next step, which would hold it.
	}
	if err != nil {
		return err
	}
	branch := r.Branch()
	i := slices.IndexFunc(open, func(mr forge.MR) bool { return mr.Number == branch.MR.Number && mr.Branch == branch.Name })
	switch {
	case i < 0, slot == r.Current.Edit.After, !branch.Spoiled && (open[i].Retargeted || open[i].Head != branch.Head),
		w.rewritten && w.worker.mustRewrite(r):
		err = w.worker.observe(ctx, r)
	case !due(open[i]):
	case open[i].Head == branch.Head:
		if err = cmp.Or(w.worker.keepWaiting(ctx, &r, open[i]), w.worker.countReviews(ctx, r, open[i])); err == nil {
			err = w.worker.heedApplyComments(ctx, r)
		}
	case w.worker.Hosted != nil:
		err = w.worker.bar(ctx, open[i])
	}
	if err != nil || r.Current.Hold != nil || r.Current.Apply != nil || r.SlotFits(slot) {
		return err
	}
	// It tells of a conflict before reviewers spend their time on the request.
	return w.worker.overtake(ctx, r, func(r *request.Request) {
		r.HoldFor(request.Hold{Cause: request.HoldConflict, Message: conflictMessage(r.Slot), At: w.worker.Now()})
	})
}
