package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/demo"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// sutler and engine are the programs under test.
var sutler, engine string

var program = flag.String("program", "", "Test the Sutler at this absolute path, such as an earlier release, and build none.")

func TestMain(m *testing.M) {
	flag.Parse()
	sutler = *program
	dir, err := os.MkdirTemp("", "sutler-e2e-")
	if err == nil {
		engine, err = runner.FindEngine(os.Getenv("SUTLER_ENGINE"))
	}
	if err == nil && sutler == "" {
		sutler = filepath.Join(dir, "sutler")
		build := exec.CommandContext(context.Background(), "go", "build", "-o", sutler, "../../cmd/sutler")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

// server is one `sutler demo` or `sutler serve`, which a test may stop and start again.
type server struct {
	demo.Info
	t testing.TB
	// data is its data directory, and scratch the one through which a test steers the engine.
	data, scratch string
	env, args     []string
	serve         bool
	// idp is nil unless people sign in through the fake identity provider.
	idp     *oidctest.Fake
	process *exec.Cmd
	exited  chan struct{}
}

// The secrets that notes are planned and applied with.
const (
	secretToken = `s3cr3t "tok<en>" 91c2`
	cloudKey    = "cloud-key-5d1e"
	serverOnly  = "server-only-c40b"
)

func newServer(t testing.TB, args ...string) *server {
	t.Helper()
	s := &server{t: t, data: filepath.Join(t.TempDir(), "data dir"), scratch: t.TempDir(), args: args}
	s.env = []string{"PATH=" + os.Getenv("PATH"), "SUTLER_DATA=" + s.data, "SUTLER_ENGINE=" + engine, "SERVER_ONLY=" + serverOnly}
	if location := storetest.Location(t); store.IsPostgres(location) {
		s.env = append(s.env, "SUTLER_DATABASE_URL="+location)
	}
	t.Cleanup(func() {
		s.release("hold-plan")
		s.release("hold-apply")
		s.stop(syscall.SIGTERM)
		if log := s.read("server.log"); t.Failed() {
			t.Logf("the server's log:\n%s", log)
		}
	})
	return s
}

// startSandbox starts the demo as a newcomer gets it.
func startSandbox(t *testing.T) *server {
	t.Helper()
	return newServer(t).start()
}

// startNotes starts the demo on the test repo.
func startNotes(t testing.TB, extra scaffold.Files) *server {
	t.Helper()
	return newNotes(t, extra).start()
}

// newNotes sets a server up on the test repo.
func newNotes(t testing.TB, extra scaffold.Files) *server {
	t.Helper()
	return newServer(t, "--repo", testrepo.New(t, extra)).forNotes()
}

// forNotes puts the real engine behind a script that lets a test count runs, hold a plan back,
// find the process of an apply, and have it give up on its state at the first refusal.
func (s *server) forNotes() *server {
	s.t.Helper()
	s.write("engine", fmt.Sprintf(`#!/bin/sh
[ "$1" != plan ] || echo plan >> "$SCRATCH/plans"
[ "$1" != plan ] || while [ -e "$SCRATCH/hold-plan" ]; do sleep 0.05; done
[ "$1" != apply ] || echo $$ > "$SCRATCH/apply.pid"
[ "$1" != apply ] || echo apply >> "$SCRATCH/applies"
[ ! -e "$SCRATCH/impatient" ] || export TF_HTTP_RETRY_MAX=0
exec %q "$@"
`, engine))
	s.write("token", secretToken)
	s.write("server.hcl", fmt.Sprintf(`
credentials {
  env     = { SCRATCH = %q, PHASE = "plan", TF_VAR_token = file("token") }
  secrets = { CLOUD_KEY = %q }
}
credentials {
  phase = "apply"
  env   = { PHASE = "apply" }
}`, s.scratch, cloudKey))
	s.env = append(s.env, "SUTLER_ENGINE="+filepath.Join(s.scratch, "engine"), "SUTLER_CONFIG="+filepath.Join(s.scratch, "server.hcl"))
	return s
}

func (s *server) start() *server {
	s.t.Helper()
	info := filepath.Join(s.data, "demo.json")
	_ = os.Remove(info)
	log, err := os.OpenFile(filepath.Join(s.scratch, "server.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(s.t, err)
	defer func() { must(s.t, log.Close()) }()
	command, before := []string{"demo", "--listen", "127.0.0.1:0"}, len(s.read("server.log"))
	if s.serve {
		command = []string{"serve", "--listen", strings.TrimPrefix(s.URL, "http://")}
	}
	cmd := exec.CommandContext(context.Background(), sutler, append(command, s.args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = s.env, log, log
	must(s.t, cmd.Start())
	exited := make(chan struct{})
	s.process, s.exited = cmd, exited
	go func() { _ = cmd.Wait(); close(exited) }()

	eventually(s.t, "the server answers", func() bool {
		select {
		case <-exited:
			s.t.Fatal("the server ended")
		default:
		}
		if s.serve {
			return strings.Contains(s.read("server.log")[before:], "Sutler is serving")
		}
		text, err := os.ReadFile(info)
		return err == nil && json.Unmarshal(text, &s.Info) == nil
	})
	return s
}

// stop only waits if signal is 0.
func (s *server) stop(signal syscall.Signal) {
	s.t.Helper()
	if s.process == nil {
		return
	}
	_ = s.process.Process.Signal(signal) // It may have ended already, which the check below reports.
	<-s.exited
	if state := s.process.ProcessState; signal != syscall.SIGKILL && !state.Success() {
		s.t.Errorf("the server did not stop cleanly: %v", state)
	}
	s.process = nil
}

// command runs another of the program's commands on the same installation.
func (s *server) command(dir string, args ...string) (string, error) {
	return run(s.t, dir, s.env, sutler, args...)
}

// run returns what a program printed. Its error has what it printed as errors.
func run(t testing.TB, dir string, env []string, program string, args ...string) (string, error) {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true"}, env...)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s%s", err, out, &complaints)
	}
	return string(out), err
}

func (s *server) write(name, content string) {
	s.t.Helper()
	// Written by another process, because a script that this one holds open, even in a half-made
	// child, cannot be run.
	_, err := run(s.t, s.scratch, nil, "sh", "-c", `printf %s "$2" > "$1" && chmod 700 "$1"`, "sh", name, content)
	must(s.t, err)
}

func (s *server) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.scratch, name)) // A missing file reads as empty.
	return string(content)
}

func (s *server) hold(name string)    { s.write(name, "") }
func (s *server) release(name string) { _ = os.Remove(filepath.Join(s.scratch, name)) }

// onDisk returns the name and content of every file in the data directory.
func (s *server) onDisk() string {
	s.t.Helper()
	// A work directory holds secrets, and goes a moment after the end of its run is recorded.
	eventually(s.t, "no run is under way", func() bool {
		left, _ := os.ReadDir(filepath.Join(s.data, "engine", "work")) // It is missing before the first run.
		return s.process == nil || len(left) == 0
	})
	var all strings.Builder
	must(s.t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			fmt.Fprintf(&all, "\n%s\n%s", path, content)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // It was a temporary file.
		}
		return err
	}))
	return all.String()
}

// effects lists the notes whose side effect has run, once for each time.
func (s *server) effects() []string { return strings.Fields(s.read("effects")) }

func (s *server) clone() testrepo.Checkout { return testrepo.Clone(s.t, s.Repo) }

func (s *server) git(args ...string) string {
	s.t.Helper()
	return testrepo.Checkout{T: s.t, Dir: s.Repo}.Git(args...)
}

// awaitOnlyBranches returns once the embedded forge has no others. Sutler updates a merge request after the request has ended, and
// deletes its branch last.
func (s *server) awaitOnlyBranches(names ...string) {
	s.t.Helper()
	eventually(s.t, "the other branches are gone", func() bool {
		return s.git("branch", "--format=%(refname:short)") == strings.Join(names, "\n")
	})
}

func (s *server) onMain(file string) bool { return s.git("ls-tree", "main", file) != "" }

// patience is no measure of speed. It only ends a test that would otherwise hang.
const patience = 3 * time.Minute

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	tick, deadline := time.NewTicker(40*time.Millisecond), time.After(patience)
	defer tick.Stop()
	for !happened() {
		select {
		case <-tick.C:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func absent(t testing.TB, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if i := strings.Index(text, secret); i >= 0 {
			t.Errorf("%s got out: %q", secret, text[max(i-200, 0):i+len(secret)])
		}
	}
}
