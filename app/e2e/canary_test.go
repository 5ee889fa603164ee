package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/canary"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// canaries lists every secret that the login module has been given or has made, as the module has noted them.
func canaries(s *Server) []string { return slices.Compact(slices.Sorted(slices.Values(s.Effects()))) }

// onDisk lists the files with a canary in the data directory, which has the database and the repo, and in the server's log.
func onDisk(s *Server, more ...string) (found []string) {
	s.T.Helper()
	for _, secret := range canaries(s) {
		for _, path := range append([]string{s.Data, filepath.Join(s.Scratch, "server.log")}, more...) {
			files, searched, err := canary.Files(path, secret)
			Must(s.T, err)
			if searched == 0 {
				s.T.Fatalf("%s has no file to search", path)
			}
			found = append(found, files...)
		}
	}
	return found
}

func expectNoCanary(s *Server, when, text string) {
	s.T.Helper()
	if len(canaries(s)) < 2 {
		s.T.Fatalf("%s: the module has noted no secrets", when)
	}
	if found := onDisk(s); found != nil {
		s.T.Errorf("%s: a secret is in %q", when, found)
	}
	for _, secret := range canaries(s) {
		if canary.In([]byte(text), secret) {
			s.T.Errorf("%s: %s was shown or sent", when, secret)
		}
	}
}

// shownOf returns what the team and an admin are shown of a request, with the whole audit log.
func shownOf(s *Server, r api.Request) string {
	var shown strings.Builder
	for _, who := range []string{Alpha, Admin} {
		browser := s.SignIn(who)
		page := browser.Page("/requests/" + r.ID).Expect(200)
		shown.WriteString(page.Body + browser.Page("/resources/"+Login).Body + browser.Page("/notifications").Expect(200).Body)
		shown.WriteString(s.Call(who, "GET", "/requests/"+r.ID+"/detail", nil).Expect(200).Body + s.Call(who, "GET", "/resources/"+Login, nil).Body)
	}
	return shown.String() + s.SignIn(Admin).Page("/audit/export").Expect(200).Body
}

func newKey() (values, key string) {
	key = "canary-in-" + rand.Text()
	return fmt.Sprintf(`{"api_key": %q}`, key), key
}

func TestACanaryIsNowhereAfterAFailureAndASuccessAndOutlivesABackupAndANewKey(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	hook := NewReceiver(t, 200)
	s := NewOnForge(t, forgetest.StartGitHub, WithLogins(t, Company["sutler.hcl"], RandomPassword))
	s.AddWebhook("all", hook)
	s.Open()
	values, key := newKey()

	s.Touch("fail-apply")
	r := s.Land(s.InReview(Login, values), "failed")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "key: (sensitive), password: (sensitive).")
	expectNoCanary(s.Server, "after a failure", shownOf(s.Server, r))
	s.Remove("fail-apply")
	r = s.Land(s.GoOn("retry", r, "in_review"), "done")
	password := s.Revealed(Alpha, Login, "password")
	Equal(t, "what the module has had", canaries(s.Server), []string{key, password})
	Equal(t, "the published outputs", s.Call(Alpha, "GET", "/resources/"+Login+"/outputs", nil).Body, `{"user":"app"}`+"\n")

	// The plan of a rotation shows the old password's object, on which nothing is marked as sensitive.
	printed, err := s.CLI(Alpha, "rotate", Login, "--json")
	Must(t, err)
	rotation := s.Land(s.Await(Decode[api.Request](Reply{T: t, Body: printed}), "in_review"), "done")
	password = s.Revealed(Alpha, Login, "password")
	Equal(t, "secrets so far, and the last that the module had", fmt.Sprint(len(canaries(s.Server)), s.Effects()[4:]), fmt.Sprint(3, []string{key, password}))
	Contains(t, s.SignIn(Alpha).Text("/requests/"+rotation.ID), "key: (sensitive), password: (sensitive).")
	sent := fmt.Sprint(s.Site.MRs()) + s.Site.Clone(t).Git("log", "--all", "--patch")
	for _, message := range hook.Await(t, 3) {
		sent += string(message.Body)
	}
	Contains(t, sent, "# sutler: secret api_key = ")
	expectNoCanary(s.Server, "after a success", shownOf(s.Server, r)+shownOf(s.Server, rotation)+sent)

	// A backup has the whole database, also where that is PostgreSQL. An export is the one file that may have the secrets.
	mustRun(s.Server, "backup", "backup.zip")
	script := mustRun(s.Server, "state", "export", Login, "--out", "exported")
	backup, exported := filepath.Join(s.Scratch, "backup.zip"), filepath.Join(s.Scratch, "exported")
	Contains(t, script, "-var-file="+exported+".secrets.tfvars.json")
	Absent(t, script, key, password)
	Equal(t, "the files with a secret", onDisk(s.Server, backup, exported, exported+".secrets.tfvars.json"),
		[]string{exported, exported + ".secrets.tfvars.json", exported})

	s.Stop(syscall.SIGTERM)
	next := successor(s.Server, "")
	mustRun(next, "restore", "backup.zip")
	mustRun(next, "rotate-key")
	next.Start()
	Equal(t, "the password after a restore and a new key", next.Revealed(Alpha, Login, "password"), password)
	Equal(t, "a drift check with the stored key", next.CheckDrift(Login).Sync, "synced")
	expectNoCanary(next, "after a restore", "")
}

// awaitEffect approves a request, and returns once its apply has printed the secrets and waits.
func awaitEffect(s *Server, r api.Request) {
	s.T.Helper()
	before := len(s.Effects())
	s.Engine.Hold("apply")
	s.Decide(Reviewer2, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
	Eventually(s.T, "the apply runs", func() bool { return len(s.Effects()) == before+2 })
}

func TestACanaryIsNowhereAfterTheServerOrTheEngineIsKilled(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, WithLogins(t, nil, RandomPassword))
	s.Touch("impatient")
	values, _ := newKey()
	r := s.Start().InReview(Login, values)
	work := os.DirFS(filepath.Join(s.Data, "engine", "work", r.ID))
	has := func(name string) bool { _, err := fs.Stat(work, name); return err == nil }

	awaitEffect(s, r)
	s.Stop(syscall.SIGKILL)
	Equal(t, "a saved plan is on the disk", has("plan.json"), true)
	expectNoCanary(s, "while the apply runs alone", "")
	s.Engine.Release("apply")
	Eventually(t, "the apply has ended without a place for its state", func() bool { return has("apply.exit") })
	Equal(t, "the state is kept", has("unsaved.sealed"), true)
	expectNoCanary(s, "after the apply", "")
	unsaved, err := fs.ReadFile(work, "unsaved.sealed")
	Must(t, err)
	s.Write("rescued.tfstate.sealed", string(unsaved))
	mustRun(s, "state", "decrypt", "rescued.tfstate.sealed", "--out", "rescued.tfstate")
	Contains(t, s.Read("rescued.tfstate"), s.Effects()...)

	r = s.Start().Await(r, "failed")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "Sutler has saved it", "key: (sensitive), password: (sensitive).")
	r = s.Land(s.GoOn("retry", r, "in_review"), "done")
	Equal(t, "the password", s.Revealed(Alpha, Login, "password"), s.Effects()[1])
	expectNoCanary(s, "after the restart", shownOf(s, r))

	// A killed engine saves no state, so Sutler never learns the password that it has printed.
	rotation := s.Await(Decode[api.Request](s.Call(Alpha, "POST", "/resources/"+Login+"/rotate", nil).Expect(201)), "in_review")
	awaitEffect(s, rotation)
	engine, err := strconv.Atoi(strings.TrimSpace(s.Read("apply.pid")))
	Must(t, err)
	Must(t, syscall.Kill(engine, syscall.SIGKILL))
	rotation = s.Await(rotation, "interrupted")
	Equal(t, "secrets so far", len(canaries(s)), 3)
	expectNoCanary(s, "after the engine was killed", shownOf(s, rotation))
}

// An ephemeral variable is in no saved plan, so the apply has to get the secret again. The state is in a backend of the repo's.
func TestACanaryReachesAnEphemeralVariableOnAnotherBackend(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	files := WithLogins(t, Company["sutler.hcl"], RandomPassword)
	files["modules/login/main.tf"] = []byte(`
variable "api_key" {
  type      = string
  ephemeral = true
}
resource "terraform_data" "effect" {
  input = "canary-out-${uuid()}"
  provisioner "local-exec" { command = "echo ${var.api_key} ${self.input} >> $SCRATCH/effects" }
}
output "password" {
  value     = terraform_data.effect.output
  sensitive = true
}`)
	files["modules/login/form.hcl"] = []byte("field \"api_key\" { secret = true }\nsecret_outputs = [\"password\"]")
	var state atomic.Value
	state.Store([]byte{})
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		if call.Method == http.MethodPost {
			saved, _ := io.ReadAll(call.Body)
			state.Store(saved)
			return
		}
		_, _ = w.Write(state.Load().([]byte))
	}))
	t.Cleanup(backend.Close)
	files["environments/dev/backend.hcl"] = fmt.Appendf(nil, `backend "http" { address = "%s/${root}" }`, backend.URL)
	s := NewNotes(t, files).BehindFakeSSO().Start().MakeTokens()
	values, key := newKey()
	r := s.Land(s.InReview(Login, values), "done")
	password := s.Revealed(Alpha, Login, "password")
	Equal(t, "what the module has had", s.Effects(), []string{key, password})
	Equal(t, "the repo's backend has the state", canary.In(state.Load().([]byte), password), true)
	expectNoCanary(s, "after the apply", shownOf(s, r))
}

// The same module without secret_outputs shows that the search finds what a work directory usually holds.
func TestTheSearchForACanaryFindsOneThatIsNotProtected(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	files := WithLogins(t, nil, RandomPassword)
	delete(files, "modules/login/form.hcl")
	_, key := newKey()
	s := NewNotes(t, files).AddConfig("credentials { env = { TF_VAR_api_key = %q } }", key).Start()
	awaitEffect(s, s.InReview(Login, `{}`))
	Contains(t, fmt.Sprint(onDisk(s)), "/saved.tfplan", "/plan.json")
}
