// Package portaltest is the rig that the tests of the portal's services share.
package portaltest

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
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// The rig's lifetimes.
const (
	Idle    = 2 * time.Hour
	Life    = 12 * time.Hour
	Recheck = 10 * time.Minute
)

// Rig is a portal with no worker, a fake identity provider and a clock that the test moves.
type Rig struct {
	*portal.Portal
	Directory *identity.Directory
	T         *testing.T
	Store     *store.Store
	Provider  *oidctest.Fake
	passed    atomic.Int64
}

// Must returns the value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New makes the test parallel and returns its rig. It takes a sutler.hcl, or "" for the test repo's.
func New(t *testing.T, settings string) *Rig {
	t.Helper()
	t.Parallel()
	g, files := &Rig{T: t}, scaffold.Files{}
	if settings != "" {
		files["sutler.hcl"] = []byte(settings)
	}
	now := func() time.Time { return time.Unix(2e9, g.passed.Load()) }
	repo := Must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, files), func(*gitrepo.Repo) error { return nil }))
	g.Provider = oidctest.Start(t, now)
	g.Store = storetest.Open(t, now)
	users := &identity.Directory{
		Store:     g.Store,
		Source:    platform.NewSource(repo, false),
		Keys:      Must(keys.New(make([]byte, keys.Size))),
		SSO:       Must(oidc.New(g.Provider.Settings(), "https://sutler.example.com/auth/callback", now)),
		Lifetimes: identity.Lifetimes{SessionIdle: Idle, SessionLife: Life, GroupsRecheck: Recheck},
		Now:       now,
		Logger:    slog.New(slog.DiscardHandler),
	}
	g.Directory = users
	g.Portal = portal.New(portal.Config{
		Store: g.Store, Source: users.Source, Keys: users.Keys, Directory: users, Now: now, Logger: users.Logger,
	})
	return g
}

// Pass moves the clock on.
func (g *Rig) Pass(d time.Duration) { g.passed.Add(int64(d)) }

// In returns a user of the identity provider who is in those groups.
func In(groups ...string) oidctest.User {
	return oidctest.User{IDToken: oidctest.Claims{"groups": append([]string{}, groups...)}}
}

// Visit goes to the provider as someone, for the demands of an environment, and returns what the browser brings back.
func (g *Rig) Visit(who, environment string) identity.Callback {
	redirect := Must(g.Identity.BeginSignIn(g.T.Context(), "/", environment, false))
	back := g.Provider.Authorize(redirect.URL, who).Query()
	return identity.Callback{State: back.Get("state"), Code: back.Get("code"), Ticket: redirect.Ticket}
}

// SignIn gives the provider that user, and returns a browser in which they have signed in.
func (g *Rig) SignIn(who string, u oidctest.User) identity.Browser {
	g.Provider.Set(who, u)
	return identity.Browser{Session: Must(g.Identity.FinishSignIn(g.T.Context(), identity.Browser{}, g.Visit(who, ""))).Session}
}

// Actor returns who is behind a browser.
func (g *Rig) Actor(b identity.Browser) access.Actor {
	return Must(g.Identity.SessionActor(g.T.Context(), b))
}

// Token makes a token for a team, or with "" a personal one.
func (g *Rig) Token(b identity.Browser, team string) string {
	return Must(g.Identity.MakeToken(g.T.Context(), g.Actor(b), identity.TokenForm{Name: "for " + team, Team: team, Days: "30"}))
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

// Starts checks that got starts with want.
func (g *Rig) Starts(got, want string) {
	g.T.Helper()
	if !strings.HasPrefix(got, want) {
		g.T.Errorf("after %s: got %q, want %q", time.Duration(g.passed.Load()), got, want)
	}
}

// BrowserIs checks the roles of a browser's user, as in "[alpha admin]", or the status and message of the refusal.
func (g *Rig) BrowserIs(b identity.Browser, want string) {
	g.T.Helper()
	g.Starts(roles(g.Identity.SessionActor(g.T.Context(), b)), want)
}

// TokenIs is BrowserIs for a token.
func (g *Rig) TokenIs(secret, want string) {
	g.T.Helper()
	g.Starts(roles(g.Identity.TokenActor(g.T.Context(), secret, "")), want)
}

// Fails checks an error's status and message. No error reads as "[]".
func (g *Rig) Fails(err error, want string) {
	g.T.Helper()
	g.Starts(roles(access.Actor{}, err), want)
}

// Logged checks the audit log's newest entry of an action.
func (g *Rig) Logged(action audit.Action, want string) {
	g.T.Helper()
	got := "nothing"
	for _, e := range Must(g.Store.AuditLog(g.T.Context(), audit.Filter{Action: action}, store.AuditRange{Limit: 1})) {
		got = fmt.Sprintf("%s %s: %s", e.Actor, e.Result, e.Detail)
	}
	g.Starts(got, want)
}
