package store_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

// fixture is a store on SQLite, or on PostgreSQL where storetest finds one, with a clock that the test moves.
type fixture struct {
	*store.Store
	t      *testing.T
	ctx    context.Context
	offset atomic.Int64
}

func open(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, ctx: t.Context()}
	f.Store = storetest.Open(t, f.now)
	return f
}

func (f *fixture) now() time.Time       { return time.Unix(2e9, f.offset.Load()) }
func (f *fixture) pass(d time.Duration) { f.offset.Add(int64(d)) }

func (f *fixture) want(err, want error) {
	f.t.Helper()
	if !errors.Is(err, want) {
		f.t.Fatalf("got %v, want %v", err, want)
	}
}

// draft is a request with nothing to write, on a root that all of them share.
func (f *fixture) draft(id, name string, unique ...string) request.Request {
	d := request.Draft{Action: request.Create, Resource: request.ResourceID{Team: "alpha", Name: name}, Root: "shared"}
	for _, u := range unique {
		d.Names = append(d.Names, request.UniqueName{Scope: "bucket", Name: u})
	}
	return request.New(request.ID(id), d, request.Act{By: request.Person{ID: "author"}, At: f.now()})
}

func (f *fixture) claimed(r request.Request) store.Claim {
	f.t.Helper()
	f.want(f.Create(f.ctx, r, store.Idempotency{}), nil)
	claim, err := f.Claim(f.ctx, r.ID, "node")
	f.want(err, nil)
	return claim
}

func (f *fixture) record(claim store.Claim, change func(*request.Request), effects ...store.Effect) {
	f.t.Helper()
	_, err := f.Record(f.ctx, claim, func(r *request.Request) error {
		if change != nil {
			change(r)
		}
		return nil
	}, effects...)
	f.want(err, nil)
}

func (f *fixture) startRun(claim store.Claim, id request.RunID, purpose store.RunPurpose) {
	f.t.Helper()
	_, err := f.Record(f.ctx, claim, nil, store.RunStart{ID: id, Purpose: purpose})
	f.want(err, nil)
}

// ready makes a request that wants the lane, later than all before it.
func (f *fixture) ready(id string) store.Claim {
	f.t.Helper()
	f.pass(time.Millisecond)
	claim := f.claimed(f.draft(id, id))
	f.record(claim, func(r *request.Request) {
		r.Work().Planned(request.Plan{})
		f.want(r.Review().Approve(request.Act{At: f.now()}, []string{request.RoleReviewers}, request.Consent{Seal: request.Seal{}.String()}), nil)
	})
	return claim
}

func cancel(r *request.Request) error { return r.Rework().Cancel(request.Act{}, "") }

// race runs eight attempts at once and counts those that succeed. The others must be refused cleanly.
func (f *fixture) race(refused func(error) bool, attempt func(i int) error) int {
	var won atomic.Int32
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if err := attempt(i); err == nil {
				won.Add(1)
			} else if !refused(err) {
				f.t.Error(err)
			}
		})
	}
	all.Wait()
	return int(won.Load())
}

func nameTaken(err error) bool { return errors.As(err, new(*store.NameTakenError)) }

func TestOfRacingRequestsForOneThingExactlyOneWins(t *testing.T) {
	f := open(t)
	refused := func(err error) bool { return errors.Is(err, store.ErrDuplicate) || nameTaken(err) }
	for what, create := range map[string]func(string) error{
		"resource": func(id string) error { return f.Create(f.ctx, f.draft(id, "same"), store.Idempotency{}) },
		"name":     func(id string) error { return f.Create(f.ctx, f.draft(id, id, "same"), store.Idempotency{}) },
		"key":      func(id string) error { return f.Create(f.ctx, f.draft(id, id), store.Idempotency{Key: "same"}) },
	} {
		if won := f.race(refused, func(i int) error { return create(fmt.Sprint(what, i)) }); won != 1 {
			t.Errorf("%d requests got one %s", won, what)
		}
	}
	if all, err := f.Requests(f.ctx, store.RequestFilter{Scope: store.Scope{All: true}, Limit: 99}); len(all) != 3 {
		t.Errorf("%d requests are stored (%v), want 3", len(all), err)
	}
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	f := open(t)
	f.record(f.claimed(f.draft("r", "a")), func(r *request.Request) { r.Work().Planned(request.Plan{Rules: request.Rules{Approvals: 5}}) })
	won := f.race(func(err error) bool { return fault.Is(err, fault.KindConflict) }, func(i int) error {
		_, err := f.Update(f.ctx, "r", func(r *request.Request) error {
			return r.Review().Approve(request.Act{By: request.Person{ID: fmt.Sprint(i)}}, []string{request.RoleReviewers}, request.Consent{Seal: request.Seal{}.String()})
		})
		return err
	})
	r, err := f.Request(f.ctx, "r")
	events, eventsErr := f.Events(f.ctx, "r")
	if f.want(errors.Join(err, eventsErr), nil); won != 5 || len(r.Current.Approvals) != 5 || len(events) != 7 {
		t.Errorf("%d approvals went through, %d are stored, with %d events", won, len(r.Current.Approvals), len(events))
	}
}

func TestANameIsHeldByAnOpenRequestAndThenByItsResource(t *testing.T) {
	f := open(t)
	check := func(name string, taken bool) {
		t.Helper()
		if err := f.CheckNames(f.ctx, request.ResourceID{}, []request.UniqueName{{Scope: "bucket", Name: name}}); nameTaken(err) != taken {
			t.Errorf("%s: %v, want taken = %v", name, err, taken)
		}
	}
	created := f.draft("create", "a", "first")
	claim := f.claimed(created)
	f.record(claim, func(r *request.Request) { r.Current.Names[0].Name = "final" })
	check("first", true)
	f.record(claim, func(r *request.Request) { r.Work().Published(nil, f.now()) }, store.Publication{Resource: &request.Resource{}})
	check("first", false)
	check("final", true)
	f.want(f.Create(f.ctx, f.draft("again", "a"), store.Idempotency{}), store.ErrDuplicate)

	change := f.draft("change", "a", "final", "extra")
	change.Action = request.Update
	f.claimed(change)
	f.record(claim, func(*request.Request) {}) // The closed request is saved once more, as a late report does.
	check("extra", true)
	_, err := f.Update(f.ctx, "change", cancel)
	f.want(err, nil)
	check("extra", false)
	check("final", true)
}

func TestALaneGoesToOneRequestAtATimeInOrderAndWaitsForARepair(t *testing.T) {
	f := open(t)
	first, second, third := f.ready("z"), f.ready("y"), f.ready("x")
	take := func(claim store.Claim, want bool) {
		t.Helper()
		if got, err := f.TakeLane(f.ctx, claim); got != want || err != nil {
			t.Fatalf("%s takes the lane: %v (%v), want %v", claim.Request, got, err, want)
		}
	}
	take(second, false)
	take(first, true)
	take(second, false)
	f.record(first, func(r *request.Request) {
		r.Work().StartApply(request.Apply{})
		r.Work().SetApplyResult(request.Errored, "", f.now())
	})
	take(second, false)

	f.pass(time.Hour)
	f.record(first, func(r *request.Request) {
		f.want(r.Rework().Retry(request.Act{}, ""), nil)
		r.Work().Planned(request.Plan{})
		f.want(r.Review().Approve(request.Act{At: f.now()}, []string{request.RoleReviewers}, request.Consent{Seal: request.Seal{}.String()}), nil)
	})
	take(first, true)
	f.record(first, func(r *request.Request) { r.Work().Published(nil, f.now()) })
	take(third, false)
	take(second, true)
}

func TestAWorkerThatWasReplacedCanWriteNothing(t *testing.T) {
	f := open(t)
	stalled := f.claimed(f.draft("r", "a"))
	f.startRun(stalled, "run", store.PlanRun)
	claim := func(int) error { _, err := f.Claim(f.ctx, "r", "other"); return err }

	f.pass(store.ClaimLife - time.Second)
	f.want(f.Heartbeat(f.ctx, stalled), nil)
	f.pass(store.ClaimLife - time.Second)
	f.want(errors.Join(f.Recover(f.ctx, "other"), claim(0)), store.ErrClaimed)

	f.pass(2 * time.Second)
	if won := f.race(func(err error) bool { return errors.Is(err, store.ErrClaimed) }, claim); won != 1 {
		t.Errorf("%d workers took the request over", won)
	}
	_, err := f.Record(f.ctx, stalled, cancel)
	f.want(err, store.ErrClaimLost)
	f.want(f.Heartbeat(f.ctx, stalled), store.ErrClaimLost)
	f.want(errors.Join(f.Release(f.ctx, stalled, 0), claim(0)), store.ErrClaimed)
	if run, err := f.Run(f.ctx, "run"); run.Result != request.Unseen {
		t.Errorf("the stalled worker's plan is %s (%v)", run.Result, err)
	}
	f.want(errors.Join(f.Recover(f.ctx, "other"), claim(0)), nil)
}

func TestWorkIsWokenByAChangeAndAgainIfThatJobIsLost(t *testing.T) {
	f := open(t)
	woken, stopped := make(chan string, 16), make(chan error)
	ctx, stop := context.WithCancel(f.ctx)
	go func() {
		stopped <- f.RunJobs(ctx, store.Jobs{Workers: 1, Sweep: 3 * time.Second, Advance: func(_ context.Context, id request.ID, queue store.Queue) error {
			woken <- fmt.Sprint(id, " ", queue)
			return nil
		}})
	}()
	defer func() { stop(); f.want(<-stopped, nil) }()

	f.want(f.Create(f.ctx, f.draft("r", "a"), store.Idempotency{}), nil)
	for _, why := range []string{"the change", "the sweep"} {
		select {
		case got := <-woken:
			if got != "r plans" {
				t.Errorf("%s woke %q", why, got)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s woke nothing", why)
		}
		f.pass(time.Minute)
	}
}

func TestALogMayBeReplayedAndAScopeWithoutTeamsSeesNothing(t *testing.T) {
	f := open(t)
	f.startRun(f.claimed(f.draft("r", "a")), "run", store.ApplyRun)
	log := []store.Line{{Number: 0, Text: "a"}, {Number: 1, Text: "b", Restricted: true}, {Number: 2, Text: "c"}}
	f.want(errors.Join(f.AppendLog(f.ctx, "run", log[:2]), f.AppendLog(f.ctx, "run", log)), nil)
	if lines, err := f.Log(f.ctx, "run", 0, false); fmt.Sprint(lines) != "[{0 a false} {2 c false}]" {
		t.Errorf("without the restricted lines it reads %v, %v", lines, err)
	}
	for restricted, want := range map[bool]int{true: 1, false: 0} {
		if first, err := f.LogTail(f.ctx, "run", 2, restricted); first != want {
			t.Errorf("the last two lines start at %d (%v), want %d", first, err, want)
		}
	}
	if lines, err := f.Log(f.ctx, "run", 1, true); fmt.Sprint(lines) != "[{1 b true} {2 c false}]" {
		t.Errorf("the log from line 1 is %v (%v)", lines, err)
	}
	if list, err := f.Requests(f.ctx, store.RequestFilter{Limit: 9}); len(list) > 0 || err != nil {
		t.Errorf("listed %v (%v)", list, err)
	}
}

func TestARestartDoesNotPutARetryOff(t *testing.T) {
	f := open(t)
	claim := f.claimed(f.draft("req-1", "one")) // The first wake-up.
	r, err := f.Record(f.ctx, claim, func(r *request.Request) error { r.Work().StepFailed(r.Next(), "", f.now()); return nil })
	f.want(errors.Join(err, f.Recover(f.ctx, "node"), f.WakeDue(f.ctx)), nil) // The second, which is too early.
	claim, err = f.Claim(f.ctx, r.ID, "node")
	f.want(errors.Join(err, f.Release(f.ctx, claim, r.Version)), nil)
	f.pass(r.Backoff.RetryAt.Sub(f.now()))

	ctx, stop := context.WithTimeout(f.ctx, time.Minute) // It only ends a test that would hang.
	defer stop()
	var wakes atomic.Int32
	f.want(f.RunJobs(ctx, store.Jobs{Workers: 1, Sweep: 3 * time.Second, Advance: func(context.Context, request.ID, store.Queue) error {
		if wakes.Add(1) == 3 {
			stop()
		}
		return nil
	}}), nil)
	f.want(ctx.Err(), context.Canceled)
}
