package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// TestResult is the outcome of one test_ rule. Failure is "" if it passed.
type TestResult struct{ Name, Where, Failure string }

// Test runs the test_ rules of every package, in the order of the files. A todo_test_ rule is
// left out. There is no data.sutler but what a test sets with `with`.
func (s *Set) Test(ctx context.Context) ([]TestResult, error) {
	if s == nil {
		return nil, nil
	}
	ready, err := s.compile()
	if err != nil {
		return nil, err
	}
	return ready.test(ctx)
}

func (s *compiled) test(ctx context.Context) ([]TestResult, error) {
	// The runner compiles again with stages of its own, so it cannot share the checks' compiler.
	running, err := tester.NewRunner().SetCompiler(newCompiler()).SetModules(s.modules).
		SetStore(inmem.NewFromObject(s.data)).SetTimeout(s.timeout).RunTests(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("run the policies' tests: %w", err)
	}
	var ran []*tester.Result
	for r := range running {
		if !r.Skip {
			ran = append(ran, r)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("run the policies' tests: %w", err)
	}
	slices.SortFunc(ran, func(a, b *tester.Result) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), cmp.Compare(a.Location.Row, b.Location.Row))
	})
	var results []TestResult
	for _, r := range ran {
		results = append(results, TestResult{strings.TrimPrefix(r.Package, "data.") + "." + r.Name, where(r.Location), s.failure(r)})
	}
	return results, nil
}

func (s *compiled) failure(r *tester.Result) string {
	switch {
	case topdown.IsCancel(r.Error), errors.Is(r.Error, context.DeadlineExceeded):
		return s.tooSlow()
	case r.Error != nil:
		return r.Error.Error()
	case r.Fail:
		return "the test is false or undefined"
	}
	return ""
}
