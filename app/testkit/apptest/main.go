// Package apptest starts Sutler for a test, and uses it as people do: through HTTP, the command line and git.
//
// A package's TestMain chooses where its servers run. InProcess gives them the real wiring, database and git, with recorded plans and a
// clock that the test can move. OnBuiltProgram starts the program itself, with the real engine. All else is the same for both.
//
// Tests import this package with a dot, so that they read as stories.
package apptest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/testkit/replay"
)

var (
	// recordings is nil where servers are processes of the built program.
	recordings *replay.Library
	// buildDir lasts as long as the tests of the package.
	buildDir string

	programFlag = flag.String("program", os.Getenv("SUTLER_TEST_PROGRAM"),
		"Test the Sutler at this absolute path, such as an earlier release, and build none.")
)

// InProcess is the TestMain of a package whose servers run in the test's process, on the recordings in its testdata.
func InProcess(m *testing.M) {
	library, err := replay.Open("testdata", replay.Mode(os.Getenv("SUTLER_TEST_RECORDINGS")))
	exitOn(err)
	recordings = library
	code := runTests(m)
	filtered := testing.Short() || flag.Lookup("test.run").Value.String() != "" || flag.Lookup("test.skip").Value.String() != ""
	exitOn(library.Save(code == 0 && !filtered))
	os.Exit(code)
}

// OnBuiltProgram is the TestMain of a package whose servers are processes of the built program, with the real engine.
func OnBuiltProgram(m *testing.M) { os.Exit(runTests(m)) }

func runTests(m *testing.M) int {
	dir, err := os.MkdirTemp("", "sutler-test-")
	exitOn(err)
	defer func() { _ = os.RemoveAll(dir) }()
	buildDir = dir
	return m.Run()
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var buildProgram = sync.OnceValues(func() (string, error) {
	if *programFlag != "" {
		return *programFlag, nil
	}
	file := filepath.Join(buildDir, "sutler")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", file, "github.com/sutler-portal/sutler/cmd/sutler")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the program: %w\n%s", err, out)
	}
	return file, nil
})

// Program returns the path of the built program, which it builds the first time.
func Program() string {
	file, err := buildProgram()
	exitOn(err)
	return file
}

// EngineProgram returns the path of the real engine.
func EngineProgram() string {
	file, err := runner.FindEngine(os.Getenv("SUTLER_ENGINE"))
	exitOn(err)
	return file
}

// programEnv is what every process gets that a test starts. `make cover` names the directory for the program's coverage.
func programEnv() []string {
	env := []string{"PATH=" + os.Getenv("PATH")}
	if dir := os.Getenv("SUTLER_TEST_COVERDIR"); dir != "" {
		env = append(env, "GOCOVERDIR="+dir)
	}
	return env
}
