package isolated_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/policy/isolated"
)

func load(t testing.TB, rules string) *policy.Set {
	t.Helper()
	files := fstest.MapFS{"policies/main.rego": {Data: []byte("package main\n" + rules)}, "policies/d.yaml": {Data: []byte("most: 8")}}
	set, err := policy.Load(files, policy.Options{Timeout: 5 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

const ordinary = `
deny contains sprintf("%s has %d", [data.sutler.request.name, input.gpus]) if input.gpus > data.most
warn contains "paid" if data.sutler.request.values.paid
test_many if deny with input as {"gpus": 9} with data.sutler as {"request": {"name": "a"}}
test_wrong if false`

func TestTheChildGivesTheVerdictAndRunsTheTests(t *testing.T) {
	set := load(t, ordinary)
	facts := policy.Facts{Request: policy.RequestFacts{Name: "one", Values: json.RawMessage(`{"paid": true}`)}}
	verdict, err := isolated.Check(t.Context(), set, []byte(`{"gpus": 9}`), facts)
	if err != nil || !slices.Equal(verdict.Denials, []string{"one has 9"}) || !slices.Equal(verdict.Warnings, []string{"paid"}) {
		t.Errorf("the verdict is %v (%v)", verdict, err)
	}
	results, err := isolated.Test(t.Context(), set)
	if err != nil || len(results) != 2 || results[0].Failure != "" || results[1].Failure == "" {
		t.Errorf("the results are %v (%v)", results, err)
	}
}

func TestAFaultOfThePoliciesComesBackInWords(t *testing.T) {
	_, err := isolated.Check(t.Context(), load(t, "deny contains x if y"), []byte("{}"), policy.Facts{})
	if !strings.Contains(fmt.Sprint(err), "policies/main.rego:2") || errors.Is(err, isolated.ErrNotRun) {
		t.Errorf("the error is %v", err)
	}
}

// greedy are rule bodies that want gigabytes.
var greedy = map[string]string{
	"a huge set":     `wide := sprintf("%09999d", [1]); count({concat("", [wide, sprintf("%d", [n])]) | some n in numbers.range(1, 200000)}) > 0`,
	"one big string": `wide := sprintf("%050000d", [1]); count(replace(wide, "0", wide)) > 0`,
}

func TestPoliciesThatWantTooMuchMemoryGiveNoVerdict(t *testing.T) {
	for name, body := range greedy {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := isolated.Check(t.Context(), load(t, `deny contains "no" if { `+body+` }`), []byte("{}"), policy.Facts{})
			if !strings.Contains(fmt.Sprint(err), "256 MiB of memory") {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestAVerdictIsNotOfAnyLength(t *testing.T) {
	set := load(t, `deny contains sprintf("%0500000d", [n]) if some n in numbers.range(1, 20)`)
	if _, err := isolated.Check(t.Context(), set, []byte("{}"), policy.Facts{}); !strings.Contains(fmt.Sprint(err), "messages are longer") {
		t.Errorf("the error is %v", err)
	}
}

func TestTheChildEndsWhenItsCallerLeaves(t *testing.T) {
	set := load(t, `deny contains "no" if { r := numbers.range(1, 1000); some a in r; some b in r; some c in r; some d in r; a + b + c + d < 0 }`)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := isolated.Check(ctx, set, []byte("{}"), policy.Facts{}); !errors.Is(err, isolated.ErrNotRun) {
		t.Errorf("the error is %v", err)
	}
}

// BenchmarkCheck shows what the child adds to a plan, and that the memory limit grows enough with the plan.
func BenchmarkCheck(b *testing.B) {
	const change = `{"address":"a.b[1]","change":{"actions":["create"],"after":{"id":"x","n":1,"tags":{"a":"b"}},"after_unknown":{"a":true}}}`
	set := load(b, `deny contains c.address if { some c in input.resource_changes; c.change.after.n > 1 }`)
	for _, objects := range []int{1, 10_000, 100_000} {
		planJSON := []byte(`{"resource_changes":[` + strings.Repeat(change+",", objects-1) + change + `]}`)
		b.Run(fmt.Sprint(objects), func(b *testing.B) {
			for b.Loop() {
				if _, err := isolated.Check(b.Context(), set, planJSON, policy.Facts{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
