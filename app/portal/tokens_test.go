package portal_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/portal"
)

func TestATokenServesOnlyAsATokenAndUntilItExpires(t *testing.T) {
	g := newRig(t, "")
	browser := g.signIn("pat", in("ml-alpha", "ml-beta", "platform", "platform-admins"))
	token := g.token(browser, "alpha")
	g.browserIs(portal.Browser{Session: token}, "401")
	g.tokenIs(browser.Session, "401")
	g.pass(30*24*time.Hour - time.Second)
	g.tokenIs(token, "[alpha]")
	g.pass(time.Second)
	g.tokenIs(token, "401 This token expired on 2033-06-17")

	browser = g.signIn("pat", in("ml-alpha"))
	g.starts(must(g.Tokens(t.Context(), g.actor(browser)))[0].Trouble, "Expired")
	g.tokenIs(g.token(browser, "alpha"), "[alpha]")
}

func TestWhatATokenMayBeMadeOf(t *testing.T) {
	g := newRig(t, "")
	member := g.actor(g.signIn("pat", in("ml-alpha", "platform-admins")))
	try := func(w portal.TokenWish, want string) {
		t.Helper()
		_, err := g.MakeToken(t.Context(), member, w)
		g.fails(err, want)
	}
	try(portal.TokenWish{Name: " nightly \t job ", Team: " Alpha", Days: " 365 "}, "[]")
	try(portal.TokenWish{Name: "nightly job", Days: "7"}, "409 You have a token of that name")
	try(portal.TokenWish{Name: "theirs", Team: "beta", Days: "7"}, "403")
	for _, days := range []string{"", "0", "-1", "366", "never"} {
		try(portal.TokenWish{Name: "n", Days: days}, "422 days")
	}
	for _, name := range []string{" ", "a\x00", "\xff", strings.Repeat("é", 61)} {
		try(portal.TokenWish{Name: name, Days: "7"}, "422 name")
	}
	for i := 1; i < 50; i++ {
		try(portal.TokenWish{Name: fmt.Sprint(i), Days: "7"}, "[]")
	}
	try(portal.TokenWish{Name: "one more", Days: "7"}, "409 You have made 50")
	member = g.actor(g.signIn("stranger", in()))
	try(portal.TokenWish{Name: "n", Days: "7"}, "403 You have no team or role")
}

func TestATeamRevokesItsTokensAndAnAdminAnyones(t *testing.T) {
	g := newRig(t, "")
	maker := g.signIn("pat", in("ml-alpha"))
	mate, admin := g.actor(g.signIn("sam", in("ml-alpha"))), g.actor(g.signIn("kim", in("platform-admins")))
	personal, team := g.token(maker, ""), g.token(maker, "alpha")
	seen := must(g.Tokens(t.Context(), mate))
	if len(seen) != 1 || len(must(g.Tokens(t.Context(), admin))) != 2 {
		t.Fatalf("a team mate sees %+v", seen)
	}
	g.fails(g.RevokeToken(t.Context(), mate, seen[0].ID), "[]")
	g.logged(audit.RevokeToken, "sam ok: "+seen[0].ID+" (for alpha), made by pat")
	g.tokenIs(team, "401")
	g.tokenIs(personal, "[alpha]")

	inFlight := g.actor(maker)
	g.fails(g.RevokeAccess(t.Context(), admin, inFlight.ID), "[]")
	g.tokenIs(must(g.MakeToken(t.Context(), inFlight, portal.TokenWish{Name: "just too late", Days: "7"})), "401")
	g.tokenIs(personal, "401")
	g.browserIs(maker, "401")
}
