package identity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

func TestATokenServesOnlyAsATokenAndUntilItExpires(t *testing.T) {
	g := portaltest.New(t, "")
	browser := g.SignIn("pat", portaltest.In("ml-alpha", "ml-beta", "platform", "platform-admins"))
	token := g.Token(browser, "alpha")
	g.BrowserIs(identity.Browser{Session: token}, "401")
	g.TokenIs(browser.Session, "401")
	g.Pass(30*24*time.Hour - time.Second)
	g.TokenIs(token, "[alpha]")
	g.Pass(time.Second)
	g.TokenIs(token, "401 This token expired on 2033-06-17")

	browser = g.SignIn("pat", portaltest.In("ml-alpha"))
	g.Starts(must(g.Identity.Tokens(t.Context(), g.Actor(browser)))[0].Problem, "Expired")
	g.TokenIs(g.Token(browser, "alpha"), "[alpha]")
}

func TestWhatATokenMayBeMadeOf(t *testing.T) {
	g := portaltest.New(t, "")
	member := g.Actor(g.SignIn("pat", portaltest.In("ml-alpha", "platform-admins")))
	try := func(w identity.TokenForm, want string) {
		t.Helper()
		_, err := g.Identity.MakeToken(t.Context(), member, w)
		g.Fails(err, want)
	}
	try(identity.TokenForm{Name: " nightly \t job ", Team: " Alpha", Days: " 365 "}, "[]")
	try(identity.TokenForm{Name: "nightly job", Days: "7"}, "409 You have a token of that name")
	try(identity.TokenForm{Name: "theirs", Team: "beta", Days: "7"}, "403")
	for _, days := range []string{"", "0", "-1", "366", "never"} {
		try(identity.TokenForm{Name: "n", Days: days}, "422 days")
	}
	for _, name := range []string{" ", "a\x00", "\xff", strings.Repeat("é", 61)} {
		try(identity.TokenForm{Name: name, Days: "7"}, "422 name")
	}
	for i := 1; i < 50; i++ {
		try(identity.TokenForm{Name: fmt.Sprint(i), Days: "7"}, "[]")
	}
	try(identity.TokenForm{Name: "one more", Days: "7"}, "409 You have made 50")
	member = g.Actor(g.SignIn("stranger", portaltest.In()))
	try(identity.TokenForm{Name: "n", Days: "7"}, "403 You have no team or role")
}

func TestATeamRevokesItsTokensAndAnAdminAnyones(t *testing.T) {
	g := portaltest.New(t, "")
	maker := g.SignIn("pat", portaltest.In("ml-alpha"))
	mate, admin := g.Actor(g.SignIn("sam", portaltest.In("ml-alpha"))), g.Actor(g.SignIn("kim", portaltest.In("platform-admins")))
	personal, team := g.Token(maker, ""), g.Token(maker, "alpha")
	seen := must(g.Identity.Tokens(t.Context(), mate))
	if len(seen) != 1 || len(must(g.Identity.Tokens(t.Context(), admin))) != 2 {
		t.Fatalf("a team mate sees %+v", seen)
	}
	g.Fails(g.Identity.RevokeToken(t.Context(), mate, seen[0].ID), "[]")
	g.Logged(audit.RevokeToken, "sam ok: "+seen[0].ID+" (for alpha), made by pat")
	g.TokenIs(team, "401")
	g.TokenIs(personal, "[alpha]")

	inFlight := g.Actor(maker)
	g.Fails(g.Identity.RevokeAccess(t.Context(), admin, inFlight.ID), "[]")
	g.TokenIs(must(g.Identity.MakeToken(t.Context(), inFlight, identity.TokenForm{Name: "just too late", Days: "7"})), "401")
	g.TokenIs(personal, "401")
	g.BrowserIs(maker, "401")
}
