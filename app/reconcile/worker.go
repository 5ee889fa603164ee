// Package reconcile is what the machine does: it carries out the step that a request's facts call
// for, and records the result. Every step may be repeated after a crash, except the apply.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
)

// Worker moves requests forward.
type Worker struct {
	Store  *store.Store
	Repo   *gitrepo.Repo
	Source *platform.Source
	Forge  forge.Forge
	// Hosted is Forge if people review there, and nil for the embedded forge.
	Hosted *hosted.Forge
	// Reviewer returns the user with that verified address if they may review the resource, else the zero Person.
	Reviewer func(ctx context.Context, email string, id request.ResourceID) (request.Person, error)
	// Buttons are the portal's, which a comment on the forge can press.
	Buttons Buttons
	// BaseURL is the portal's, for links from the forge.
	BaseURL     string
	Runner      *runner.Runner
	Keys        *keys.Ring
	Credentials config.Credentials
	State       *tfstate.Backend
	Prober      probe.Prober
	// InitAdvice is added to the hold of a request whose providers or modules cannot be installed.
	InitAdvice string
	// Sandboxed runs have no real provider and no state but the built-in one.
	Sandboxed bool
	// Node names this host's work directory, and so its claims.
	Node string
	// Environments are the only ones that it works on. None means all.
	Environments []string
	// LostAfter is how long another node may be silent before its applies count as interrupted.
	LostAfter time.Duration
	// Stopping is closed when the server is. From then on only applies are seen to their end, and those that are still running
	// when Overdue is closed are asked to stop. Either may be nil.
	Stopping, Overdue <-chan struct{}
	// StepFailed, which may be nil, hears of each step that will be tried again.
	StepFailed func(request.Step)
	Now        func() time.Time
	Log        *slog.Logger

	// busy holds the requests whose work directory is in use. A claim that has lapsed in an outage does not show that.
	busy   sync.Map
	mirror mirror
	// decoding is held while a large plan or state that an external applier has sent is read.
	decoding sync.Mutex
}

var (
	// errOvertaken means that a person changed the request while a step ran, so its result is dropped.
	errOvertaken = errors.New("the request changed meanwhile")
	// errBlocked means that the step has to wait for another request, which will wake this one.
	errBlocked = errors.New("the request has to wait")
)

// Advance does a request's steps for as long as they belong to queue.
func (w *Worker) Advance(ctx context.Context, id request.ID, queue store.Queue) error {
	if _, taken := w.busy.LoadOrStore(id, true); taken {
		return w.Store.WakeAgain(ctx, id)
	}
	free := sync.OnceFunc(func() { w.busy.Delete(id) })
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

// heartbeat also stops the work when it cannot get through, since another node may then be given the request.
func (w *Worker) heartbeat(ctx context.Context, claim store.Claim, stop context.CancelCauseFunc) {
	lapse := time.AfterFunc(store.ClaimLife, func() { stop(store.ErrClaimLost) })
	defer lapse.Stop()
	every(ctx, store.ClaimLife/4, func() {
		asked := time.Now()
		if err := w.Store.Heartbeat(ctx, claim); err == nil {
			lapse.Reset(store.ClaimLife - time.Since(asked))
		} else if errors.Is(err, store.ErrClaimLost) {
			stop(err)
		}
	})
}

// when calls do if signal is closed before ctx ends.
func when(ctx context.Context, signal <-chan struct{}, do func()) {
	select {
	case <-ctx.Done():
	case <-signal:
		do()
	}
}

func every(ctx context.Context, period time.Duration, do func()) {
	tick := time.NewTicker(period)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			do()
		}
	}
}

// work returns the version at which there was nothing more to do, or 0 to be woken again.
func (w *Worker) work(ctx context.Context, claim store.Claim, queue store.Queue) (int64, error) {
	for {
		r, err := w.Store.Request(ctx, claim.Request)
		if err != nil {
			return 0, err
		}
		step := r.Next()
		j := &job{Worker: w, claim: claim, r: r, began: w.Now()}
		switch {
		case step == request.Wait:
			return r.Version, nil
		case r.Resting(w.Now()):
			j.reportWhileWaiting(ctx)
			return r.Version, nil
		case store.QueueOf(step) != queue, !w.serves(&r), w.leaves(step):
			return 0, nil
		}
		stepping, stop := context.WithCancel(ctx)
		if !seesApplyOut(step) {
			go when(stepping, w.Stopping, stop)
		}
		err = survive(func() error { return j.do(stepping, step) })
		stop()
		if errors.Is(err, errBlocked) {
			j.reportWhileWaiting(ctx)
			return r.Version, j.endTrouble(ctx)
		}
		if err != nil && w.leaves(step) {
			return 0, nil
		}
		if err := j.settle(ctx, step, err); err != nil {
			return 0, err
		}
	}
}

// serves reports whether the next step is this node's to do. An apply that it has started is, whatever it has been restarted for.
func (w *Worker) serves(r *request.Request) bool {
	if r.Next() == request.Follow && r.Current.Apply.Node == w.Node {
		return true
	}
	return store.Node{Works: true, Environments: w.Environments}.Serves(r.Resource.Environment)
}

// endTrouble forgets the failures of a step that now only has to wait. Trouble that the step itself has just recorded stays.
func (j *job) endTrouble(ctx context.Context) error {
	was := j.r.Trouble
	if was == nil || was.Attempts == 0 {
		return nil
	}
	_, err := j.Store.Record(ctx, j.claim, func(r *request.Request) error {
		if r.Trouble != nil && r.Trouble.RetryAt.Equal(was.RetryAt) {
			r.Trouble = nil
		}
		return nil
	})
	return err
}

func seesApplyOut(step request.Step) bool { return step == request.Follow || step == request.Publish }

// leaves reports that the step is for another node, or for the next start.
func (w *Worker) leaves(step request.Step) bool {
	select {
	case <-w.Stopping:
		return !seesApplyOut(step)
	default:
		return false
	}
}

// survive turns a panic into trouble for one request. Otherwise that request would end the server
// again at every start.
func survive(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return step()
}

// job is one step on one request. r is the request as the step found it.
type job struct {
	*Worker
	claim store.Claim
	r     request.Request
	began time.Time
}

func (j *job) do(ctx context.Context, step request.Step) error {
	switch step {
	case request.Propose:
		return j.proposeAndPlan(ctx)
	case request.MakePlan:
		if err := j.Forge.Fetch(ctx); err != nil {
			return err
		}
		return j.planForReview(ctx)
	case request.TakeLane:
		return j.takeLane(ctx)
	case request.Land:
		return j.land(ctx)
	case request.Follow:
		return j.follow(ctx)
	case request.MergeApplied:
		return j.mergeApplied(ctx)
	case request.Publish:
		return j.publish(ctx)
	case request.Unlock:
		return j.unlock(ctx)
	case request.Report:
		return j.report(ctx)
	}
	return fmt.Errorf("unknown step %q", step)
}

// settle records what a step's error means: a hold for a person, or trouble to try again after.
func (j *job) settle(ctx context.Context, step request.Step, outcome error) error {
	var change func(*request.Request) error
	if unsafe, ok := errors.AsType[*tfvars.Refusal](outcome); ok {
		outcome = needsMending(unsafe)
	}
	if large, ok := errors.AsType[*runner.TooLargeError](outcome); ok {
		outcome = tooLarge(large)
	}
	refusal, refused := errors.AsType[*forge.Refusal](outcome)
	switch hold, held := errors.AsType[*holdError](outcome); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(outcome, store.ErrClaimLost):
		return outcome
	case refused:
		change = j.ifCurrent(func(r *request.Request) { r.MergeRefused(refusal.Reason, refusal.Passing, j.Now()) })
	case held && step != request.Follow: // An apply that may be running is never left to itself.
		change = j.ifCurrent(func(r *request.Request) {
			r.HoldFor(request.Hold{Cause: hold.cause, Message: hold.message, Snag: hold.snag, Run: hold.run, At: j.Now()})
		})
	case outcome != nil && !errors.Is(outcome, errOvertaken):
		j.Log.ErrorContext(ctx, "step failed and will be tried again", "request", j.r.ID, "environment", j.r.Resource.Environment, "step", step, "error", outcome)
		if j.StepFailed != nil {
			j.StepFailed(step)
		}
		change = func(r *request.Request) error { r.TroubledBy(causeOf(outcome), r.Next(), j.Now()); return nil }
	case j.r.Trouble != nil:
		change = func(r *request.Request) error { r.Trouble = nil; return nil }
	default:
		return nil
	}
	if _, err := j.Store.Record(ctx, j.claim, change); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil
}

// ifCurrent makes a change apply only while the step's revision is still the one being worked on.
func (j *job) ifCurrent(change func(*request.Request)) func(*request.Request) error {
	return func(r *request.Request) error {
		if j.overtaken(r) {
			return errOvertaken
		}
		change(r)
		return nil
	}
}

func (j *job) overtaken(now *request.Request) bool {
	return now.Closed != nil || now.Current.Hold != nil || now.Current.Number != j.r.Current.Number
}

func (j *job) record(ctx context.Context, change func(*request.Request)) (request.Request, error) {
	return j.Store.Record(ctx, j.claim, j.ifCurrent(change))
}

// holdError is a step's way to say that trying again will not help until a person acts.
type holdError struct {
	cause   request.HoldCause
	message string
	snag    request.Snag
	run     request.RunID
}

func (e *holdError) Error() string { return e.message }

func needsMending(cause error) error {
	return &holdError{cause: request.HoldSetup, message: fmt.Sprintf("The platform team has to mend the platform repo first: %s.", strings.TrimSuffix(tfvars.Discreet(cause), "."))}
}

func tooLarge(cause *runner.TooLargeError) error {
	message := fmt.Sprintf("The engine was stopped because its command %s, which is Sutler's limit. "+
		"The platform team has to look at the root. If its plan is really that large, an admin can raise --plan-mib.", cause)
	return &holdError{cause: request.HoldSetup, message: message}
}

func (j *job) conflict() error {
	return &holdError{cause: request.HoldConflict, message: conflictMessage(j.r.Slot)}
}

func conflictMessage(slot request.Slot) string {
	return slot.String() + " was changed in the platform repo after this request was written."
}
