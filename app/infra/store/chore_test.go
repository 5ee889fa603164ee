package store_test

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

const quickSweep = 10 * time.Millisecond

// runJobs runs a node until stop is called or the test ends. stop returns once RunJobs has.
func (f *fixture) runJobs(jobs store.Jobs) (stop func()) {
	ctx, cancel := context.WithCancel(f.ctx)
	ended := make(chan error, 1)
	go func() { ended <- f.RunJobs(ctx, jobs) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			f.t.Error(err)
		}
	})
	f.t.Cleanup(stop)
	return stop
}

// receive waits for a signal. Its timeout only ends a test that would hang.
func receive[T any](t *testing.T, from <-chan T, what string) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatalf("still waiting for %s", what)
		panic("unreachable")
	}
}

// cleanups is a Cleanup chore that signals each call.
type cleanups chan struct{}

func (c cleanups) chore() store.Chore {
	return store.Chore{Kind: store.Cleanup, Do: func(ctx context.Context) (bool, error) {
		select {
		case c <- struct{}{}:
		case <-ctx.Done():
		}
		return false, nil
	}}
}

// awaitSweeps moves the clock on and waits for the cleanup, several times. That proves as many sweeps, each with a job that ran.
func (f *fixture) awaitSweeps(c cleanups) {
	f.t.Helper()
	for range 5 {
		receive(f.t, c, "a cleanup")
		f.pass(10 * time.Minute)
	}
}

// publish creates a resource in an environment, by way of a request.
func (f *fixture) publish(environment, name string, leases ...request.Lease) request.ResourceID {
	f.t.Helper()
	r := f.draft(name, name)
	r.Resource.Environment, r.Resource.Kind = environment, "bucket"
	f.record(f.claimed(r), nil, store.Publication{Resource: &request.Resource{ID: r.Resource}, Leases: leases})
	return r.Resource
}

// notify saves a notice: that a new request is ready for review.
func (f *fixture) notify(id string) {
	f.t.Helper()
	r := f.draft(id, id)
	r.Work().Planned(request.Plan{At: f.now()})
	f.want(f.Create(f.ctx, r, store.Idempotency{}), nil)
}

func (f *fixture) routeAll(to ...store.Address) {
	f.t.Helper()
	notices, err := f.Unrouted(f.ctx)
	f.want(err, nil)
	for _, n := range notices {
		f.want(f.Route(f.ctx, n.ID, to), nil)
	}
}

func (f *fixture) releaseManualMR(environment string) {
	f.t.Helper()
	root := store.ManualMRRoot{ID: "root", Resources: []request.ResourceID{{Environment: environment, Team: "alpha", Kind: "bucket", Name: "a"}}}
	mr := store.ManualMR{Number: 1, Head: "head", State: forge.Open, Roots: []store.ManualMRRoot{root}}
	f.want(f.StartManualMR(f.ctx, mr), nil)
	f.want(f.ReleaseManualMR(f.ctx, mr, request.Act{}, audit.Entry{}), nil)
}

// choreJobs describes the chores' jobs, oldest first, by kind, target and which of those nodes they are for.
func (f *fixture) choreJobs(db *sql.DB, nodes ...string) (jobs []string) {
	f.t.Helper()
	args := "json(args)"
	if f.IsPostgres() {
		args = "CAST(args AS TEXT)"
	}
	rows, err := db.QueryContext(f.ctx, `SELECT queue, `+args+` FROM river_job WHERE kind = 'chore' ORDER BY id`)
	f.want(err, nil)
	defer func() { f.want(errors.Join(rows.Err(), rows.Close()), nil) }()
	for rows.Next() {
		var queue, text string
		var job struct{ Chore, Target string }
		f.want(rows.Scan(&queue, &text), nil)
		f.want(json.Unmarshal([]byte(text), &job), nil)
		for _, node := range nodes {
			if queue == fmt.Sprintf("chores-on-%.6x", sha256.Sum256([]byte(node))) {
				queue = node
			}
		}
		jobs = append(jobs, strings.TrimSpace(job.Chore+" "+job.Target)+" on "+queue)
	}
	return jobs
}

func TestAFactWakesItsChoreOnALiveNodeThatCanDoIt(t *testing.T) {
	f, db, _ := behind(t)
	var names []string
	for _, node := range []store.Node{
		{ID: "web", Web: true, Seen: f.now()},
		{ID: "prod", Works: true, Environments: []string{"prod"}, Seen: f.now()},
		{ID: "leaving", Web: true, Works: true, Seen: f.now(), Leaving: true},
		{ID: "silent", Web: true, Works: true, Seen: f.now().Add(-time.Hour)},
	} {
		f.want(f.Join(f.ctx, node), nil)
		names = append(names, node.ID)
	}
	seen := 0
	wakes := func(fact string, want ...string) {
		t.Helper()
		all := f.choreJobs(db, names...)
		if got := all[seen:]; !slices.Equal(got, want) {
			t.Errorf("%s woke %q, want %q", fact, got, want)
		}
		seen = len(all)
	}
	checks := []string{"drift_checks on prod", "health_checks on prod"}

	id := f.publish("prod", "a")
	wakes("a publication", checks...)
	f.want(f.RequestChecks(f.ctx, id), nil)
	wakes("asking for a check", checks...)
	f.want(f.RestoreState(f.ctx, store.Restoration{Root: "other", Sealed: []byte{0}, Affected: []request.ResourceID{id}}, audit.Entry{}), nil)
	wakes("a restored state", "drift_checks on prod")
	f.publish("dev", "b")
	wakes("a publication where no node works")
	f.publish("dev", "c", request.Lease{ID: "lease", Until: f.now()})
	wakes("a lease that is over", "leases on prod")
	f.releaseManualMR("dev")
	wakes("a release where no node works")
	f.releaseManualMR("prod")
	wakes("a release", "manual_plans on prod")
	f.notify("d")
	wakes("a notice", "notice_routing on web")
	f.routeAll(store.Address{Target: "mail", Recipient: "one"}, store.Address{Target: "mail", Recipient: "two"})
	wakes("routing", "deliveries mail on web")
	f.want(f.Resend(f.ctx, "chat", time.Time{}, audit.Entry{}), nil)
	wakes("sending again", "deliveries chat on web")

	_, err := f.Record(f.ctx, store.Claim{Request: "a"}, nil, store.Publication{Resource: &request.Resource{ID: id}}, store.RunEnd{ID: "none"})
	f.want(err, store.ErrNotFound)
	wakes("a publication that was undone")

	f.want(f.ForgetNodes(f.ctx, f.now().Add(time.Second)), nil)
	if left := f.choreJobs(db, names...); len(left) > 0 {
		t.Errorf("forgotten nodes have left %q", left)
	}
}

func TestTheSweepWakesAChoreOnlyWhenItsTimeHasCome(t *testing.T) {
	const later = 24 * time.Hour
	putOffChecks := func(f *fixture) {
		checked, err := f.Checked(f.ctx, f.publish("prod", "a"))
		f.want(err, nil)
		f.want(f.SaveDrift(f.ctx, checked, store.Drift{}, f.now().Add(later), nil), nil)
		f.want(f.SaveHealth(f.ctx, checked, store.Health{}, f.now().Add(later), nil), nil)
		f.publish("dev", "elsewhere")
	}
	for kind, putOff := range map[store.ChoreKind]func(*fixture){
		store.DriftChecks:  putOffChecks,
		store.HealthChecks: putOffChecks,
		store.Leases: func(f *fixture) {
			f.publish("dev", "a", request.Lease{ID: "lease", Until: f.now()})
			_, err := f.TakeLease(f.ctx, f.now().Add(later))
			f.want(err, nil)
		},
		store.ManualPlans: func(f *fixture) {
			f.releaseManualMR("prod")
			_, err := f.TakeManualMRRoot(f.ctx, nil, f.now().Add(later))
			f.want(err, nil)
		},
		store.Deliveries: func(f *fixture) {
			f.notify("a")
			f.routeAll(store.Address{Target: "chat"}, store.Address{Target: "another"})
			_, err := f.TakeDelivery(f.ctx, "chat", later)
			f.want(err, nil)
		},
	} {
		t.Run(string(kind), func(t *testing.T) {
			f, db, _ := behind(t)
			putOff(f)
			called, cleaned := make(chan struct{}, 1), make(cleanups)
			chore := store.Chore{Kind: kind, Do: func(ctx context.Context) (bool, error) {
				called <- struct{}{}
				<-ctx.Done()
				return false, nil
			}}
			if kind == store.Deliveries {
				chore.Target = "chat"
			}
			node := store.Node{ID: "node", Environments: []string{"prod"}}
			f.runJobs(store.Jobs{Node: node, Sweep: quickSweep, Chores: []store.Chore{chore, cleaned.chore()}})
			f.awaitSweeps(cleaned)
			if jobs := slices.Compact(f.choreJobs(db, "node")); !slices.Equal(jobs, []string{"cleanup on node"}) {
				t.Fatalf("with nothing due there are the jobs %q", jobs)
			}
			f.pass(later)
			receive(t, called, "the chore")
		})
	}
}

func TestCleanupRunsAtTheStartAndThenEveryTenMinutes(t *testing.T) {
	f, db, _ := behind(t)
	cleaned, routed := make(cleanups), make(chan struct{}, 1)
	routing := store.Chore{Kind: store.NoticeRouting, Do: func(ctx context.Context) (bool, error) {
		select {
		case routed <- struct{}{}: // It routes nothing, so each sweep wakes it again.
		case <-ctx.Done():
		}
		return false, nil
	}}
	f.notify("a")
	f.runJobs(store.Jobs{Sweep: quickSweep, Chores: []store.Chore{cleaned.chore(), routing}})
	receive(t, cleaned, "the first cleanup")
	f.pass(10*time.Minute - time.Second)
	for range 5 {
		receive(t, routed, "a sweep")
	}
	isRouting := func(job string) bool { return strings.HasPrefix(job, "notice_routing") }
	if jobs := slices.DeleteFunc(f.choreJobs(db), isRouting); len(jobs) != 1 {
		t.Errorf("before ten minutes are over there are the jobs %q", jobs)
	}
	f.pass(time.Second)
	receive(t, cleaned, "the second cleanup")
}

func TestAChoreIsCalledUntilThereIsNoMoreWithAContextForEachCall(t *testing.T) {
	f := open(t)
	calls, n := make(chan context.Context, 8), 0
	stop := f.runJobs(store.Jobs{Chores: []store.Chore{{Kind: store.Cleanup, Do: func(ctx context.Context) (bool, error) {
		n++
		calls <- ctx
		return n < 3, ctx.Err()
	}}}})
	for range 3 {
		receive(t, receive(t, calls, "a call").Done(), "the end of its context")
	}
	stop()
	if n != 3 {
		t.Errorf("%d calls, want 3", n)
	}
}

func TestABusyChoreHoldsUpNothingElseAndItsJobsDoNotPileUp(t *testing.T) {
	f, db, _ := behind(t)
	var running atomic.Int32
	began, finish := make(chan struct{}, 64), make(chan struct{})
	slow := store.Chore{Kind: store.Deliveries, Target: "slow", Do: func(ctx context.Context) (bool, error) {
		if running.Add(1) > 1 {
			t.Error("the chore runs twice at a time")
		}
		defer running.Add(-1)
		began <- struct{}{}
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return false, nil
	}}
	f.notify("a")
	f.routeAll(store.Address{Target: "slow"})
	cleaned, advanced := make(cleanups), make(chan request.ID, 64)
	f.runJobs(store.Jobs{
		Workers: 1, Sweep: quickSweep, Chores: []store.Chore{slow, cleaned.chore()},
		Advance: func(_ context.Context, id request.ID, _ store.Queue) error {
			if id == "b" {
				advanced <- id
			}
			return nil
		},
	})
	receive(t, began, "the slow chore")
	f.awaitSweeps(cleaned)
	isCleanup := func(job string) bool { return strings.HasPrefix(job, "cleanup") }
	if jobs := slices.DeleteFunc(f.choreJobs(db), isCleanup); len(jobs) != 1 {
		t.Errorf("the sweep has inserted %q for a chore that is busy", jobs)
	}

	// Nothing is due after this, so only the wake-ups can cause another call.
	_, err := f.TakeDelivery(f.ctx, "slow", 1000*time.Hour)
	f.want(err, nil)
	for range 30 {
		f.want(f.Resend(f.ctx, "slow", f.now(), audit.Entry{}), nil)
	}
	f.want(f.Create(f.ctx, f.draft("b", "b"), store.Idempotency{}), nil)
	receive(t, advanced, "the request")
	f.awaitSweeps(cleaned) // Those jobs are behind the thirty in the queue.
	var waiting int
	const query = `SELECT COUNT(*) FROM river_job WHERE kind = 'chore' AND state = 'available'`
	f.want(db.QueryRowContext(f.ctx, query).Scan(&waiting), nil)
	if waiting > 1 {
		t.Errorf("%d jobs wait, and at most the next cleanup should", waiting)
	}
	close(finish)
	receive(t, began, "the call for the wake-ups that came meanwhile")
}

// logLines is a log that sends each line.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func openLogged(t *testing.T) (*fixture, logLines) {
	t.Helper()
	t.Parallel()
	f, lines := &fixture{t: t, ctx: t.Context()}, make(logLines, 64)
	s, err := store.Open(f.ctx, storetest.Location(t), f.now, slog.New(slog.NewTextHandler(lines, nil)))
	f.want(err, nil)
	f.Store = s
	t.Cleanup(func() { f.want(s.Close(), nil) })
	return f, lines
}

func (l logLines) await(t *testing.T, cause string) string {
	t.Helper()
	for {
		if line := receive(t, l, "a line about "+cause); strings.Contains(line, cause) {
			return line
		}
	}
}

func TestAFailedChoreIsLoggedAndCalledAgainOnlyAfterItsPause(t *testing.T) {
	f, lines := openLogged(t)
	id := f.publish("prod", "a")
	calls := make(chan time.Time, 64)
	f.runJobs(store.Jobs{Sweep: quickSweep, Chores: []store.Chore{{Kind: store.HealthChecks, Do: func(context.Context) (bool, error) {
		calls <- time.Now()
		return true, errors.New("out of order")
	}}}})
	first := receive(t, calls, "the first call")
	f.want(f.RequestChecks(f.ctx, id), nil)
	if pause := receive(t, calls, "the second call").Sub(first); pause < 500*time.Millisecond {
		t.Errorf("it was called again after %s", pause)
	}
	if line := lines.await(t, "out of order"); !strings.Contains(line, "level=ERROR") {
		t.Errorf("the log says %s", line)
	}
}

func TestAPanicInAChoreIsLoggedAsAnErrorAndEndsNothing(t *testing.T) {
	f, lines := openLogged(t)
	f.runJobs(store.Jobs{Sweep: quickSweep, Chores: []store.Chore{{Kind: store.Cleanup, Do: func(context.Context) (bool, error) {
		panic("out of order")
	}}}})
	for range 2 {
		if line := lines.await(t, "panic: out of order"); !strings.Contains(line, "level=ERROR") {
			t.Errorf("the log says %s", line)
		}
		f.pass(10 * time.Minute)
	}
}

func TestAStoppingServerEndsAChoresContextAtOnceAndWaitsForTheCall(t *testing.T) {
	for name, drain := range map[string]time.Duration{"within the drain": time.Hour, "beyond the drain": 0} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			var finished atomic.Bool
			began := make(chan struct{})
			stop := f.runJobs(store.Jobs{Drain: drain, Chores: []store.Chore{{Kind: store.Cleanup, Do: func(ctx context.Context) (bool, error) {
				close(began)
				<-ctx.Done()
				time.Sleep(100 * time.Millisecond) // It stands for a delivery that has begun.
				finished.Store(true)
				return true, nil
			}}}})
			receive(t, began, "the chore")
			stop()
			if !finished.Load() {
				t.Error("RunJobs returned before the chore did")
			}
		})
	}
}

func TestChoresThatCannotBeToldApartOrAreUnknownAreRefused(t *testing.T) {
	f := open(t)
	for _, chores := range [][]store.Chore{{{Kind: "unknown"}}, {{Kind: store.Cleanup}, {Kind: store.Cleanup}}} {
		if err := f.RunJobs(f.ctx, store.Jobs{Chores: chores}); err == nil {
			t.Errorf("%v was accepted", chores)
		}
	}
}
