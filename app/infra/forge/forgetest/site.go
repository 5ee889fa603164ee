package forgetest

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// The accounts on a site. The first three may write to the repo, and Maintainer may push to a protected main.
const (
	Bot        = "bot"
	Maintainer = "maintainer"
	Colleague  = "colleague"
	Reader     = "reader"
)

// Site is a hosted forge with one repo: a fake, or the lab's Gitea.
type Site struct {
	Hand
	// Settings lead Sutler to it through Line.
	Settings hosted.Settings
	Line     *Line
	// origin is where Maintainer clones from.
	origin string
}

// Start makes a site whose repo has the commits of the one in dir.
type Start func(t *testing.T, dir string) Site

// Clone returns a new clone of Maintainer's.
func (s Site) Clone(t testing.TB) testrepo.Checkout { return testrepo.Clone(t, s.origin) }

func settings(kind string, line *Line, repo, token string) hosted.Settings {
	return hosted.Settings{Kind: kind, URL: line.URL, Repo: repo, Token: token, Poll: 300 * time.Millisecond}
}

// Hand is what people do and see on a forge's own pages. Whatever names nobody is done by Maintainer.
type Hand interface {
	// Login is the name that an account has there.
	Login(who string) string
	Protect(Rules)
	// Unprotect takes all rules off main, as an admin does to rewrite its history.
	Unprotect()
	AddHook(url, secret string)
	OpenMR(who, branch string) int
	CloseMR(number int)
	// MergeMR squashes, and reports whether the forge let it.
	MergeMR(number int) bool
	Retarget(number int, base string)
	// Review approves the current head, or asks for changes.
	Review(who string, number int, approve bool)
	Dismiss(who string, number int)
	Comment(who string, number int, body string)
	SetCheck(commit, name string, state forge.CheckState)
	SetCheckAs(who, commit, name string, state forge.CheckState)
	// MRs returns every merge request, in order of number from 1.
	MRs() []View
}

// Rules protect main.
type Rules struct {
	Checks   []string
	Reviews  int
	UpToDate bool
}

// Gated is the protection that the docs ask for.
var Gated = Rules{Checks: []string{forge.ApprovalCheck}}

// View is a merge request's page.
type View struct {
	Title, Body string
	State       forge.State
	Head        string
	// Comments are Bot's.
	Comments []string
	// Checks are those of Head.
	Checks map[string]forge.CheckState
}

// Await waits for a forge to catch up. Its limit is no measure of speed: it only ends a test that would hang.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	tick, deadline := time.NewTicker(100*time.Millisecond), time.After(3*time.Minute)
	defer tick.Stop()
	for !happened() {
		select {
		case <-tick.C:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// NextSecond puts what follows after what came before, for a forge whose clock counts no finer.
func NextSecond(t testing.TB) {
	t.Helper()
	before := time.Now().Unix()
	Await(t, "the next second", func() bool { return time.Now().Unix() > before })
}
