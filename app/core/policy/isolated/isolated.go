// Package isolated compiles and runs policies in a child process, within limits of memory and time.
//
// OPA cannot bound memory, and one call of a built-in function cannot be interrupted. So the server never runs Rego itself.
// The child is the same program: see child.go.
package isolated

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// The limits of one child. docs/limits.md states them.
const (
	// A child may use baseMemory, and memoryPerByte for each byte of the plan and the policies, which OPA holds as trees.
	baseMemory    = 256 << 20
	memoryPerByte = 40
	// setupTime is added to the policies' own timeout, for starting, compiling and reading the plan.
	setupTime = 20 * time.Second
	testsTime = 5 * time.Minute
	// maxAnswer bounds the messages of one verdict, in bytes.
	maxAnswer = 8 << 20
)

// childSlots is a semaphore that bounds the children of this process, and so the memory that they take together.
var childSlots = make(chan struct{}, 2)

// ErrNotRun is wrapped by an error that is not the policies' fault, so that another attempt may succeed.
var ErrNotRun = errors.New("the policies could not be run")

// task is what the parent sends.
type task struct {
	Set *policy.Set
	// Test asks for the policies' tests, and not for a verdict on Plan.
	Test  bool
	Plan  []byte
	Facts policy.Facts

	Memory int64
	Time   time.Duration
}

// answer is what the child sends back.
type answer struct {
	Verdict policy.Verdict
	Results []policy.TestResult
	Failure string
}

// Check is set.Check in a child process.
func Check(ctx context.Context, set *policy.Set, planJSON []byte, facts policy.Facts) (policy.Verdict, error) {
	if set == nil {
		return policy.Verdict{}, nil
	}
	got, err := run(ctx, task{Set: set, Plan: planJSON, Facts: facts, Time: set.Options.Timeout + setupTime})
	return got.Verdict, err
}

// Test is set.Test in a child process.
func Test(ctx context.Context, set *policy.Set) ([]policy.TestResult, error) {
	if set == nil {
		return nil, nil
	}
	got, err := run(ctx, task{Set: set, Test: true, Time: testsTime + set.Options.Timeout})
	return got.Results, err
}

func run(ctx context.Context, t task) (answer, error) {
	select {
	case childSlots <- struct{}{}:
		defer func() { <-childSlots }()
	case <-ctx.Done():
		return answer{}, fmt.Errorf("%w: %w", ErrNotRun, context.Cause(ctx))
	}
	t.Memory = baseMemory + memoryPerByte*int64(len(t.Plan)+t.Set.Size())
	var stdin, stdout, stderr bytes.Buffer
	if err := gob.NewEncoder(&stdin).Encode(t); err != nil {
		return answer{}, fmt.Errorf("%w: %w", ErrNotRun, err)
	}
	// The child enforces its own time limit, even if the server crashes. This later limit is for a child that hangs altogether.
	limited, cancel := context.WithTimeout(ctx, t.Time+setupTime)
	defer cancel()
	code, err := runner.RunSelf(limited, childName, childEnv(), &stdin, &stdout, &stderr)
	switch {
	case ctx.Err() != nil:
		return answer{}, fmt.Errorf("%w: %w", ErrNotRun, context.Cause(ctx))
	case code == exitTime || limited.Err() != nil:
		return answer{}, fmt.Errorf("the policies timed out, and were stopped after %s", t.Time)
	case err != nil:
		return answer{}, fmt.Errorf("%w: %w", ErrNotRun, err)
	case code == exitMemory || strings.Contains(stderr.String(), "out of memory"):
		return answer{}, fmt.Errorf("the policies need more than the limit of %s of memory. "+
			"Look for a rule that builds a very large set, array or string", humanize.IBytes(uint64(t.Memory))) //nolint:gosec // It is positive.
	case code != 0:
		// Only the code is told, since a crash may print a part of the plan.
		return answer{}, fmt.Errorf("the process that runs the policies crashed or was killed, with exit code %d", code)
	}
	var got answer
	if err := gob.NewDecoder(&stdout).Decode(&got); err != nil {
		return answer{}, fmt.Errorf("%w: read their answer: %w", ErrNotRun, err)
	}
	if got.Failure != "" {
		return answer{}, errors.New(got.Failure)
	}
	return got, nil
}

// childEnv has no secret of the server's. Rego's time functions read the zones.
func childEnv() []string {
	env := []string{"GOMAXPROCS=2", "GOTRACEBACK=none"}
	for _, name := range []string{"TZ", "ZONEINFO"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
