package portal_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// rig is a portal with no worker, a fake identity provider and a clock that the test moves.
type rig struct {
	*portal.Portal
	t      *testing.T
	fake   *oidctest.Fake
	passed atomic.Int64
}

const (
	idle    = 2 * time.Hour
	life    = 12 * time.Hour
	recheck = 10 * time.Minute
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRig takes a sutler.hcl, or "" for the test repo's.
func newRig(t *testing.T, settings string) *rig {
	t.Helper()
	t.Parallel()
	g, files := &rig{t: t}, scaffold.Files{}
	if settings != "" {
		files["sutler.hcl"] = []byte(settings)
	}
	now := func() time.Time { return time.Unix(2e9, g.passed.Load()) }
	repo := must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, files), func(*gitrepo.Repo) error { return nil }))
	g.fake = oidctest.Start(t, now)
	g.Portal = &portal.Portal{
		Store: storetest.Open(t, now), Source: platform.NewSource(repo, false), Keys: must(keys.New(make([]byte, keys.Size))),
		SSO:       must(oidc.New(g.fake.Settings(), "https://sutler.example.com/auth/callback", now)),
		Lifetimes: portal.Lifetimes{SessionIdle: idle, SessionLife: life, GroupsRecheck: recheck},
		Now:       now, Logger: slog.New(slog.DiscardHandler),
	}
	return g
}

func (g *rig) pass(d time.Duration) { g.passed.Add(int64(d)) }

func in(groups ...string) oidctest.User {
	return oidctest.User{IDToken: oidctest.Claims{"groups": append([]string{}, groups...)}}
}

// visit goes to the provider as someone, for the demands of an environment, and returns what the browser brings back.
func (g *rig) visit(who, environment string) portal.Return {
	departure := must(g.BeginSignIn(g.t.Context(), "/", environment, false))
	back := g.fake.Authorize(departure.URL, who).Query()
	return portal.Return{State: back.Get("state"), Code: back.Get("code"), Ticket: departure.Ticket}
}

func (g *rig) signIn(who string, u oidctest.User) portal.Browser {
	g.fake.Set(who, u)
	return portal.Browser{Session: must(g.FinishSignIn(g.t.Context(), portal.Browser{}, g.visit(who, ""))).Session}
}

func (g *rig) actor(b portal.Browser) access.Actor { return must(g.SessionActor(g.t.Context(), b)) }

func (g *rig) token(b portal.Browser, team string) string {
	return must(g.MakeToken(g.t.Context(), g.actor(b), portal.TokenWish{Name: "for " + team, Team: team, Days: "30"}))
}

// roles gives an actor's roles in a few words, or the status and message of the error.
func roles(a access.Actor, err error) string {
	if err != nil {
		return fmt.Sprint(fault.From(err).Status(), " ", err)
	}
	list := a.Teams
	for i, has := range []bool{len(a.Reviews) > 0, a.Admin, a.Auditor} {
		if has {
			list = append(list, []string{"reviewer", "admin", "auditor"}[i])
		}
	}
	return fmt.Sprint(list)
}

func (g *rig) starts(got, want string) {
	g.t.Helper()
	if !strings.HasPrefix(got, want) {
		g.t.Errorf("after %s: got %q, want %q", time.Duration(g.passed.Load()), got, want)
	}
}

func (g *rig) browserIs(b portal.Browser, want string) {
	g.t.Helper()
	g.starts(roles(g.SessionActor(g.t.Context(), b)), want)
}

func (g *rig) tokenIs(secret, want string) {
	g.t.Helper()
	g.starts(roles(g.TokenActor(g.t.Context(), secret, "")), want)
}

func (g *rig) fails(err error, want string) {
	g.t.Helper()
	g.starts(roles(access.Actor{}, err), want)
}

// logged checks the newest entry of an action.
func (g *rig) logged(action audit.Action, want string) {
	g.t.Helper()
	got := "nothing"
	for _, e := range must(g.Store.AuditLog(g.t.Context(), audit.Filter{Action: action}, store.AuditRange{Limit: 1})) {
		got = fmt.Sprintf("%s %s: %s", e.Actor, e.Result, e.Detail)
	}
	g.starts(got, want)
}
