package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"
)

// lostJobAfter is how long the sweep waits for a chore's job to start before it inserts another.
const lostJobAfter = 10 * time.Second

// nodeChores are the chores that this process runs.
type nodeChores struct {
	node    Node
	runners map[choreJob]*choreRunner
}

func (s *Store) newNodeChores(node Node, chores []Chore) (*nodeChores, error) {
	local := &nodeChores{node: node, runners: map[choreJob]*choreRunner{}}
	for _, chore := range chores {
		rules, known := choreKinds[chore.Kind]
		if !known {
			return nil, fmt.Errorf("there is no kind of chore %q", chore.Kind)
		}
		job := choreJob{Chore: chore.Kind, Target: chore.Target}
		if local.runners[job] != nil {
			return nil, fmt.Errorf("the chore %s is listed twice for the target %q", chore.Kind, chore.Target)
		}
		local.runners[job] = &choreRunner{Chore: chore, rules: rules, environments: node.Environments, now: s.now, log: s.log}
	}
	return local, nil
}

func (c *nodeChores) canDo(job choreJob, environment string) bool {
	return c.runners[job] != nil && c.node.covers(environment)
}

// work does a job. It ignores a chore that this node lacks, such as a target that only another node is set up for.
func (c *nodeChores) work(ctx context.Context, job choreJob) {
	if runner := c.runners[job]; runner != nil {
		runner.work(ctx)
	}
}

// wait returns once no call of a chore is under way. The context that work was given must have ended.
func (c *nodeChores) wait() {
	for _, runner := range c.runners {
		runner.wait()
	}
}

// wakeDueChores inserts a job for each of this node's chores that is idle and has work. It writes nothing if none has.
func (s *Store) wakeDueChores(ctx context.Context, local *nodeChores) error {
	var failures []error
	for job, runner := range local.runners {
		if !runner.idle() {
			continue
		}
		err := runner.rules.findDue(ctx, s, runner)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("look for work of the chore %s: %w", job.Chore, err))
			continue
		}
		runner.setQueued(time.Now()) // Before the insert, since the job may start at once.
		if err := s.transact(ctx, func(tx *sql.Tx) error { return s.insertChoreJob(ctx, tx, job, local.node) }); err != nil {
			runner.setQueued(time.Time{})
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// choreRunner lets one job at a time run a chore. Any other job leaves a mark and ends at once, so jobs do not pile up.
type choreRunner struct {
	Chore
	rules        choreRules
	environments []string
	now          func() time.Time
	log          *slog.Logger

	mu sync.Mutex
	// running is nil while no job runs the chore, and is closed when that job ends.
	running chan struct{}
	// wokenAgain is true if another job came meanwhile. The running one may have looked too early to see its work.
	wokenAgain bool
	// queued is when, in real time, the sweep inserted a job that has yet to start.
	queued time.Time
	// started is when, by the store's clock, a job last began to run the chore.
	started time.Time
}

func (r *choreRunner) work(ctx context.Context) {
	if !r.begin() {
		return
	}
	for again := true; again; again = r.repeatOrEnd() {
		r.drain(ctx)
	}
}

// begin reports whether the caller is the one to run the chore.
func (r *choreRunner) begin() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queued = time.Time{}
	if r.running != nil {
		r.wokenAgain = true
		return false
	}
	r.running = make(chan struct{})
	r.started = r.now()
	return true
}

// repeatOrEnd reports whether another job came during the run. If none did, the run has ended.
func (r *choreRunner) repeatOrEnd() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wokenAgain {
		r.wokenAgain = false
		return true
	}
	close(r.running)
	r.running = nil
	return false
}

// drain calls the chore until it has no more to do. The pauses after failures are spent here, so no wake-up cuts one short.
func (r *choreRunner) drain(ctx context.Context) {
	for ctx.Err() == nil {
		more, err := r.call(ctx)
		if err != nil {
			more = r.handleFailure(ctx, err)
		}
		if !more {
			return
		}
	}
}

var errPanic = errors.New("panic")

func (r *choreRunner) call(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithCancel(ctx) // What a call has tied to its context is freed at its end.
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
	}()
	return r.Do(ctx)
}

// handleFailure logs a failure, waits out the pause, and reports whether to call again.
func (r *choreRunner) handleFailure(ctx context.Context, err error) (retry bool) {
	policy := r.rules.failure
	if errors.Is(err, errPanic) {
		policy.level = slog.LevelError
	} else if ctx.Err() != nil {
		return false // The server is stopping, which is the likely cause.
	}
	r.log.Log(ctx, policy.level, policy.message, "error", err)
	if policy.pause == 0 {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(policy.pause):
		return true
	}
}

// idle reports that no job runs the chore, and that none of the sweep's is on its way.
func (r *choreRunner) idle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.running == nil && time.Since(r.queued) > lostJobAfter
}

func (r *choreRunner) setQueued(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queued = at
}

func (r *choreRunner) lastStart() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.started
}

func (r *choreRunner) wait() {
	r.mu.Lock()
	running := r.running
	r.mu.Unlock()
	if running != nil {
		<-running
	}
}
