// Package replay is a fake of the engine. It plays back what the real engine did when it was given the same files, arguments and
// answers, and it makes those recordings.
//
// A recording holds the engine's output and the calls that it made to the state backend and to the demo's sandbox. A replay makes
// the same calls to the real servers, and follows the recording whose answers match. So state, locks, drift and imports stay real,
// and no recording depends on the order in which tests or commands run.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/runner"
)

// Executor is a runner.Executor for one server of one test. It keeps its holds and counts through a restart of that server.
type Executor struct {
	t       testing.TB
	library *Library
	// provider returns the path of a program that can be the sandbox's provider.
	provider func() (string, error)
	// patience is how long a command without a recording looks like a slow one.
	patience time.Duration

	mu     sync.Mutex
	engine runner.Executor
	// held has a channel for each command that is held back, which is closed at its release.
	held     map[string]chan struct{}
	failures map[string]string
	counts   map[string]int
	// plans are the saved plans, by the digest of their file.
	plans map[string]savedPlan
	// missed describes the commands that had no recording.
	missed []string
}

// savedPlan is what the commands that read a plan file need to know of the run that wrote it.
type savedPlan struct {
	id    string
	names *placeholders
}

// New returns an Executor that uses the library in the library's mode. provider is asked only for the real engine.
func New(t testing.TB, library *Library, provider func() (string, error)) *Executor {
	e := &Executor{
		t: t, library: library, provider: provider, patience: 30 * time.Second,
		held: map[string]chan struct{}{}, failures: map[string]string{}, counts: map[string]int{}, plans: map[string]savedPlan{},
	}
	t.Cleanup(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if t.Failed() && len(e.missed) > 0 {
			t.Logf("These commands had no recording: %q. %s", e.missed, howToRecord)
		}
	})
	return e
}

// Wrap is for runner.Config.Executor.
func (e *Executor) Wrap(engine runner.Executor) runner.Executor {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.engine = engine
	return e
}

// Hold makes each "plan" wait before it begins, or each "apply" before it saves its state, until Release.
func (e *Executor) Hold(command string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.held[command] == nil {
		e.held[command] = make(chan struct{})
	}
}

// Fail makes each such command print a line and fail, until Release.
func (e *Executor) Fail(command, line string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failures[command] = line
}

// Release undoes Hold and Fail.
func (e *Executor) Release(command string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if released := e.held[command]; released != nil {
		close(released)
	}
	delete(e.held, command)
	delete(e.failures, command)
}

// Count returns how often such a command has been started.
func (e *Executor) Count(command string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.counts[command]
}

func (e *Executor) awaitRelease(ctx context.Context, command string) error {
	e.mu.Lock()
	released := e.held[command]
	e.mu.Unlock()
	if released == nil {
		return nil
	}
	select {
	case <-released:
		return nil
	case <-ctx.Done():
		return exitCode(-1)
	}
}

// StartApply runs the apply in this process.
func (e *Executor) StartApply(apply runner.Apply) (wait func(), err error) {
	return apply.Attach(e.Run), nil
}

// Run replays the command, or runs it on the real engine.
func (e *Executor) Run(ctx context.Context, command runner.Command) error {
	name := command.Args[0]
	e.mu.Lock()
	e.counts[name]++
	failure, fails := e.failures[name]
	engine := e.engine
	e.mu.Unlock()

	if fails {
		_, _ = fmt.Fprintln(command.Stderr, failure)
		return exitCode(1)
	}
	if name == "plan" {
		if err := e.awaitRelease(ctx, name); err != nil {
			return err
		}
	}
	r, err := e.newRun(command)
	if err != nil {
		return err
	}
	if e.library.mode == Replay {
		return r.replay(ctx)
	}
	made, err := r.record(ctx, engine)
	if made != nil {
		if err := e.library.add(*made); err != nil {
			e.t.Error(err)
		}
	}
	return err
}

const howToRecord = "Run `make record` and commit testdata/" + fileName + ". " +
	"If the recording is missing only at times, the test lets two commands race: have it wait for the first."

// miss stands in for a command that has no recording. A plan that is about to be cancelled, or that a test leaves behind at its end,
// may not have run while the test was recorded. So the test fails only if the command is still wanted after a while.
func (e *Executor) miss(ctx context.Context, what string, log io.Writer) error {
	e.mu.Lock()
	e.missed = append(e.missed, what)
	e.mu.Unlock()
	select {
	case <-ctx.Done():
		return exitCode(-1)
	case <-e.t.Context().Done():
		return exitCode(-1)
	case <-time.After(e.patience):
	}
	e.t.Errorf("There is no recording of %s. %s", what, howToRecord)
	_, _ = fmt.Fprintln(log, "Error: there is no recording of this command.")
	return exitCode(1)
}

// exitCode is a runner.ExitError.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }
func (c exitCode) ExitCode() int { return int(c) }

// exitCodeOf reports false for a command that did not end by itself.
func exitCodeOf(err error) (code int, ended bool) {
	if exit, failed := errors.AsType[runner.ExitError](err); failed {
		return exit.ExitCode(), exit.ExitCode() > 0
	}
	return 0, err == nil
}
