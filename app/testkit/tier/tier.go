// Package tier says in which runs a test takes part. docs/testing.md describes the runs.
//
// A test that names no tier runs everywhere, `make test` included.
package tier

import (
	"os"
	"testing"
)

// Long leaves a test out of `make test`, which passes -short. CI runs it.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
}

// Exhaustive leaves a test to `make test-all`.
func Exhaustive(t testing.TB) {
	t.Helper()
	if !IsExhaustive() {
		t.Skip("runs only with SUTLER_TEST_ALL=1")
	}
}

// IsExhaustive reports whether this run is a part of `make test-all`.
func IsExhaustive() bool { return os.Getenv("SUTLER_TEST_ALL") != "" }
