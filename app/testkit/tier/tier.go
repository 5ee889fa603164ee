// Package tier says in which runs a test takes part. docs/testing.md describes the runs.
//
// A test that names no tier runs everywhere, `make test` included.
package tier

import (
	"os"
	"os/exec"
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

// AsRoot reports whether the test runs as root. If not, it has run the test as root in a process of its own, through sudo, and the
// caller returns.
func AsRoot(t *testing.T) bool {
	t.Helper()
	if os.Geteuid() == 0 {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sudo", "-E", "env", "PATH="+os.Getenv("PATH"), self, "-test.run=^"+t.Name()+"$")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("as root: %v\n%s", err, out)
	}
	return false
}
