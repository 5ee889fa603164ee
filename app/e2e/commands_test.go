package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// planWithoutSutler exports a state and runs the printed commands as they are.
func (s *server) planWithoutSutler(resource string, env ...string) string {
	s.t.Helper()
	dir := s.t.TempDir()
	script, err := run(s.t, dir, append(s.env, "SUTLER_ENGINE="+engine), sutler, "state", "export", resource)
	must(s.t, err)
	env = append(env, "PATH="+filepath.Dir(engine)+":"+os.Getenv("PATH"), "TF_CLI_ARGS=-no-color")
	out, err := run(s.t, dir, env, "sh", "-ec", script)
	must(s.t, err)
	return out
}

func TestAnExportedStateManagesTheResourceWithoutSutler(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview(note, `{"gpus": 2}`), "done")
	contains(t, s.planWithoutSutler(note, "TF_VAR_token="+secretToken), "No changes.")

	s.write("taken", "mine")
	_, err := s.command(s.scratch, "state", "export", note, "--out", "taken")
	contains(t, fmt.Sprint(err), "choose a new file")
	equal(t, "the file that was there", s.read("taken"), "mine")
	_, err = s.command(s.scratch, "state", "export", "dev/alpha/note/missing")
	contains(t, fmt.Sprint(err), "there is no state for dev/alpha/note/missing")
}

func TestInitWritesARepoThatTheDemoTakesUpToFormAndDiff(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "platform")
	_, err := run(t, "", nil, sutler, "init", dir)
	must(t, err)
	equal(t, "uncommitted files", testrepo.Checkout{T: t, Dir: dir}.Git("status", "--porcelain"), "")
	_, err = run(t, dir, nil, engine, "fmt", "-check", "-diff", "-recursive")
	must(t, err)
	_, err = run(t, dir, nil, sutler, "init")
	contains(t, fmt.Sprint(err), "is in the way, so nothing was written")

	s := newServer(t, "--repo", dir).start()
	r := s.await(s.submit(alpha, s.wish("create", "dev/alpha/bucket/datasets", `{"lifecycle_days": 90}`)), "held")
	contains(t, r.WaitingFor, "installs no real provider")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "+ lifecycle_days = 90")
}

func TestTheDemoNeverUsesTheBackendOfACopiedRepo(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"environments/dev/backend.hcl": []byte(`backend "no-such-backend" { key = root }`)})
	s.land(s.inReview(note, `{}`), "done")
	_, err := s.command(s.scratch, "state", "export", note)
	must(t, err)
}

func TestABadStartSaysWhatToDo(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	refused := func(want string, args ...string) {
		t.Helper()
		_, err := s.command(s.scratch, append(args[:1:1], append([]string{"--listen", "127.0.0.1:0"}, args[1:]...)...)...)
		contains(t, fmt.Sprint(err), want)
	}
	refused("another Sutler is using", "demo")
	s.stop(syscall.SIGTERM)
	refused("listens only on loopback", "demo", "--listen", ":8080")
	refused("Install OpenTofu", "demo", "--engine", "no-such-engine")
	s.behindFake()
	refused("needs --base-url", "serve", "--listen", "192.0.2.1:8080")
	refused("with no path", "serve", "--base-url", "https://example.com/sutler")
	refused("a second or more", "serve", "--groups-recheck", "0s")
	refused("needs --work-dir", "serve", "--engine-user", "nobody")
	refused("is not the provider's issuer, which is \""+s.idp.URL, "serve", "--oidc-issuer", strings.Replace(s.idp.URL, "127.0.0.1", "localhost", 1))
	refused("sutler init", "serve", "--data", t.TempDir())
	refused("sutler.hcl:1", "serve", "--data", t.TempDir(), "--repo", testrepo.New(t, scaffold.Files{"sutler.hcl": []byte("tema {}")}))
	s.write("other.key", strings.Repeat("ab", 32))
	refused("not the key that this database was written with", "serve", "--secret-key-file", "other.key")
}
