// Package proptest runs property tests with a fixed seed, so that a run can be repeated.
package proptest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with seed 1 and 500 cases, or 20 with -short. The flags -rapid.seed and -rapid.checks change those.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setDefault(t, "rapid.seed", "1")
	setDefault(t, "rapid.nofailfile", "true")
	if !testing.Short() {
		setDefault(t, "rapid.checks", "500")
	}
	rapid.Check(t, property)
}

// setDefault sets a flag that still has its own default.
func setDefault(t *testing.T, name, value string) {
	t.Helper()
	f := flag.Lookup(name)
	if f.Value.String() != f.DefValue {
		return
	}
	if err := f.Value.Set(value); err != nil {
		t.Fatal(err)
	}
}
