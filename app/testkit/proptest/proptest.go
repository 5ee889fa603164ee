// Package proptest runs property tests with a fixed seed, so that a run can be repeated.
package proptest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with seed 1, unless -rapid.seed names another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string][2]string{"rapid.seed": {"0", "1"}, "rapid.checks": {"100", "500"}, "rapid.nofailfile": {"false", "true"}} {
		if f := flag.Lookup(name); f.Value.String() == value[0] {
			if err := f.Value.Set(value[1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}
