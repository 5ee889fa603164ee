package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// planWithoutSutler exports a state and runs the printed commands as they are.
func planWithoutSutler(s *Server, resource string, env ...string) string {
	s.T.Helper()
	dir := s.T.TempDir()
	script, err := Run(s.T, dir, append(s.Env, "SUTLER_ENGINE="+EngineProgram()), Program(), "state", "export", resource)
	Must(s.T, err)
	env = append(env, "PATH="+filepath.Dir(EngineProgram())+":"+os.Getenv("PATH"), "TF_CLI_ARGS=-no-color")
	out, err := Run(s.T, dir, env, "sh", "-ec", script)
	Must(s.T, err)
	return out
}

func TestAnExportedStateManagesTheResourceWithoutSutler(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{"gpus": 2}`), "done")
	Contains(t, planWithoutSutler(s, Note, "TF_VAR_token="+SecretToken), "No changes.")

	s.Write("taken", "mine")
	_, err := s.Command(s.Scratch, "state", "export", Note, "--out", "taken")
	Contains(t, fmt.Sprint(err), "Choose a new file")
	Equal(t, "the file that was there", s.Read("taken"), "mine")
	_, err = s.Command(s.Scratch, "state", "export", "dev/alpha/note/missing")
	Contains(t, fmt.Sprint(err), "there is no state for dev/alpha/note/missing")
}

// startStateServer starts a fake of a server for the engine's http backend, which keeps one state and no lock.
func startStateServer(t *testing.T) *httptest.Server {
	var mu sync.Mutex
	var state []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var err error
		if r.Method == http.MethodPost {
			state, err = io.ReadAll(r.Body)
		} else {
			_, err = w.Write(state)
		}
		if err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAStateIsExportedFromTheEnvironmentsOwnBackend(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	states := startStateServer(t)
	backend := fmt.Appendf(nil, "backend \"http\" {\naddress = \"%s/${root}\"\nretry_max = 0\n}\n", states.URL)
	repo := testrepo.New(t, scaffold.Files{"environments/dev/backend.hcl": backend})
	s := NewServer(t, "--repo", repo, "--real-providers").ForNotes().Start()
	s.Land(s.InReview(Note, `{"gpus": 2}`), "done")
	Contains(t, planWithoutSutler(s, Note, "TF_VAR_token="+SecretToken), "No changes.")

	states.Close()
	_, err := s.Command(s.Scratch, "state", "export", Note, "--engine", EngineProgram())
	Contains(t, fmt.Sprint(err), "connection refused")
}

func TestInitWritesARepoThatTheDemoTakesUpToFormAndDiff(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "platform")
	_, err := Run(t, "", nil, Program(), "init", dir)
	Must(t, err)
	Equal(t, "uncommitted files", testrepo.Checkout{T: t, Dir: dir}.Git("status", "--porcelain"), "")
	_, err = Run(t, dir, nil, EngineProgram(), "fmt", "-check", "-diff", "-recursive")
	Must(t, err)
	_, err = Run(t, dir, nil, Program(), "init")
	Contains(t, fmt.Sprint(err), "already exists, so nothing was written")

	s := NewServer(t, "--repo", dir).Start()
	r := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/bucket/datasets", `{"lifecycle_days": 90}`)), "held")
	Contains(t, r.WaitingFor, "installs no real provider")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "+ lifecycle_days = 90")
}

func TestTheDemoNeverUsesTheBackendOfACopiedRepo(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"environments/dev/backend.hcl": []byte(`backend "no-such-backend" { key = root }`)})
	s.Land(s.InReview(Note, `{}`), "done")
	_, err := s.Command(s.Scratch, "state", "export", Note)
	Must(t, err)
}

func TestABadStartSaysWhatToDo(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	refused := func(want string, args ...string) {
		t.Helper()
		_, err := s.Command(s.Scratch, append(args[:1:1], append([]string{"--listen", "127.0.0.1:0"}, args[1:]...)...)...)
		Contains(t, fmt.Sprint(err), want)
	}
	refused("another Sutler is using", "demo")
	s.Stop(syscall.SIGTERM)
	refused("listens only on loopback", "demo", "--listen", ":8080")
	refused("Install OpenTofu", "demo", "--engine", "no-such-engine")
	s.BehindFakeSSO()
	refused("needs --base-url", "serve", "--listen", "192.0.2.1:8080")
	refused("with no path", "serve", "--base-url", "https://example.com/sutler")
	refused("a second or more", "serve", "--groups-recheck", "0s")
	refused("needs --work-dir", "serve", "--engine-user", "nobody")
	refused("is not the provider's issuer, which is \""+s.SSO.URL, "serve", "--oidc-issuer", strings.Replace(s.SSO.URL, "127.0.0.1", "localhost", 1))
	refused("sutler init", "serve", "--data", t.TempDir())
	refused("sutler.hcl:1", "serve", "--data", t.TempDir(), "--repo", testrepo.New(t, scaffold.Files{"sutler.hcl": []byte("tema {}")}))
	s.Write("other.key", strings.Repeat("ab", 32))
	refused("not the key that this database was written with", "serve", "--secret-key-file", "other.key")
}
