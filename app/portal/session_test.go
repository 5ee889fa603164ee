package portal_test

import (
	"sync"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/portal"
)

func TestASignInEndsWhenIdleAndWhenOld(t *testing.T) {
	g := newRig(t, "")
	busy, watching := g.signIn("pat", in("ml-alpha")), g.signIn("pat", in("ml-alpha"))
	watching.Polling = true
	for passed := time.Hour; passed < life; passed += time.Hour {
		g.pass(time.Hour)
		g.browserIs(busy, "[alpha]")
		g.browserIs(watching, map[bool]string{true: "[alpha]", false: "401"}[passed < idle])
	}
	g.pass(time.Hour)
	g.browserIs(busy, "401")
}

func TestAReturnNeedsItsOwnStateAndTicketInTime(t *testing.T) {
	g := newRig(t, "")
	finish := func(back portal.Return) error {
		_, err := g.FinishSignIn(t.Context(), portal.Browser{Address: "192.0.2.1"}, back)
		return err
	}
	mine, theirs, late := g.visit("pat", ""), g.visit("sam", ""), g.visit("pat", "")
	for _, back := range []portal.Return{
		{Code: mine.Code},
		{State: mine.State, Code: mine.Code},
		{State: theirs.State, Code: theirs.Code, Ticket: mine.Ticket},
		{State: mine.State, Code: mine.Code, Ticket: mine.Ticket[1:]},
	} {
		g.fails(finish(back), "401 This sign-in was started in another browser")
	}
	g.fails(finish(portal.Return{State: mine.State, Ticket: mine.Ticket, Error: "access_denied"}), "403 The identity provider did not let you in")
	g.fails(finish(portal.Return{State: mine.State, Ticket: mine.Ticket, Code: theirs.Code}), "401 Sutler could not accept")
	g.logged(audit.SignIn, ` refused: refused: the token endpoint answered "invalid_grant"`)
	g.fails(finish(mine), "[]")
	g.pass(portal.AttemptLife + time.Second)
	g.fails(finish(late), "401 This sign-in was started")
}

func TestAUserIsTheirIssuerAndSubjectWhateverTheirAddress(t *testing.T) {
	g := newRig(t, "")
	address := func(email string) oidctest.User { return oidctest.User{IDToken: oidctest.Claims{"email": email}} }
	first, namesake := g.signIn("pat", address("a@example.com")), g.signIn("sam", address("a@example.com"))
	renamed := g.signIn("pat", address("b@example.com"))
	if a, b, c := g.actor(first), g.actor(renamed), g.actor(namesake); a.Person != b.Person || a.ID == c.ID {
		t.Errorf("%v, renamed %v, and the namesake %v", a.Person, b.Person, c.Person)
	}

	token := g.token(g.signIn("pat", in("ml-alpha")), "")
	g.fake = oidctest.Start(t, g.Now)
	g.SSO = must(oidc.New(g.fake.Settings(), "https://sutler.example.com/auth/callback", g.Now))
	g.signIn("pat", in("ml-alpha"))
	g.browserIs(first, "401")
	g.tokenIs(token, "401")
}

func TestSigningInAgainOrOutEndsTheOldSession(t *testing.T) {
	g := newRig(t, "")
	laptop, phone, desk, other := g.signIn("pat", in()), g.signIn("pat", in()), g.signIn("pat", in()), g.signIn("sam", in())
	again := portal.Browser{Session: must(g.FinishSignIn(t.Context(), laptop, g.visit("pat", ""))).Session}
	g.browserIs(laptop, "401")
	g.fails(g.SignOut(t.Context(), phone, false), "[]")
	g.browserIs(phone, "401")
	g.browserIs(desk, "[]")
	g.fails(g.SignOut(t.Context(), again, true), "[]")
	g.browserIs(desk, "401")
	g.browserIs(other, "[]")
}

func TestALostGroupIsGoneFromSessionsAndTokensAtTheRecheck(t *testing.T) {
	g := newRig(t, "")
	browser := g.signIn("pat", in("ml-alpha", "ml-beta", "platform"))
	personal, alpha, beta := g.token(browser, ""), g.token(browser, "alpha"), g.token(browser, "beta")
	g.fake.Set("pat", in("ml-beta"))
	g.pass(recheck - time.Second)
	g.tokenIs(personal, "[alpha beta reviewer]")
	g.tokenIs(alpha, "[alpha]")

	g.pass(time.Second)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { g.tokenIs(personal, "[beta]") })
	}
	calls.Wait()
	g.browserIs(browser, "[beta]")
	g.tokenIs(alpha, "401 The person who made this token is no longer in team alpha")
	g.tokenIs(beta, "[beta]")
	g.logged(audit.Recheck, "pat ok: Roles were: Member of team alpha (through ml-alpha); Member of team beta (through ml-beta); "+
		"Reviewer (through platform). They are now: Member of team beta (through ml-beta).")
	if n := g.fake.Calls("/token"); n != 2 {
		t.Errorf("%d calls for tokens, want the sign-in and one recheck", n)
	}

	g.signIn("pat", in())
	g.browserIs(browser, "[]")
}

func TestSomeoneWhomTheProviderRefusesIsOutAndAnOutageOnlyDelays(t *testing.T) {
	g := newRig(t, "")
	browser := g.signIn("pat", oidctest.User{UserInfo: oidctest.Claims{"groups": "ml-alpha"}})
	token := g.token(browser, "")
	g.pass(recheck)
	for _, path := range []string{"/token", "/userinfo"} {
		g.fake.Fail(path)
		before := g.fake.Calls(path)
		g.browserIs(browser, "503")
		g.tokenIs(token, "503")
		if n := g.fake.Calls(path) - before; n != 1 {
			t.Errorf("%d calls to %s while it is down", n, path)
		}
		g.pass(time.Minute)
	}
	g.fake.Fail("")

	right, expired := g.SSO, g.fake.Settings()
	expired.ClientSecret = "expired"
	g.SSO = must(oidc.New(expired, "", g.Now))
	g.tokenIs(token, "503")
	g.SSO = right
	g.pass(time.Minute)
	g.browserIs(browser, "[alpha]")

	g.fake.Set("pat", oidctest.User{Disabled: true})
	g.pass(recheck)
	g.tokenIs(token, "401 This token is paused")
	g.browserIs(browser, "401")
	g.logged(audit.Recheck, "pat refused")
	g.signIn("pat", in("ml-alpha"))
	g.tokenIs(token, "[alpha]")
	g.browserIs(browser, "401")
}

func TestWithoutARefreshTokenGroupsLastAsLongAsASignIn(t *testing.T) {
	g, user := newRig(t, ""), in("ml-alpha")
	user.NoRefresh = true
	token := g.token(g.signIn("pat", user), "")
	g.pass(life - time.Second)
	g.tokenIs(token, "[alpha]")
	g.pass(time.Second)
	g.tokenIs(token, "401 This token is paused")

	// Google sends a refresh token only the first time.
	g.signIn("pat", in("ml-alpha"))
	g.signIn("pat", user)
	g.pass(2 * life)
	g.tokenIs(token, "[alpha]")
}

func TestALinkSignsInAnAdminOnceBrieflyAndWithoutTheProvider(t *testing.T) {
	g := newRig(t, `team "alpha" {}`)
	g.fake.Fail("/")
	host := request.Act{By: request.Person{Name: "root on the host"}}
	use := func(secret string) (portal.Browser, error) {
		session, err := g.UseLink(t.Context(), portal.Browser{}, secret)
		return portal.Browser{Session: session}, err
	}
	replaced, link := must(g.MakeLink(t.Context(), host)), must(g.MakeLink(t.Context(), host))
	g.browserIs(portal.Browser{Session: link}, "401")
	browser := must(use(link))
	g.browserIs(browser, "[admin]")
	g.logged(audit.SignIn, "root on the host ok: Roles: Admin")
	_, err := g.MakeToken(t.Context(), g.actor(browser), portal.TokenWish{Name: "back door", Days: "365"})
	g.fails(err, "403")

	late := must(g.MakeLink(t.Context(), host))
	for _, secret := range []string{link, replaced, "", late} {
		if secret == late {
			g.pass(portal.LinkLife)
		}
		_, err := use(secret)
		g.fails(err, "401 This link has been used")
	}
	g.logged(audit.SignIn, " refused: With a link")
	g.pass(time.Hour - portal.LinkLife)
	g.browserIs(browser, "401")
}

func TestOnlyADemoLetsDemoAccountsIn(t *testing.T) {
	g := newRig(t, "")
	account := access.User{Issuer: access.DemoIssuer, Subject: "admin", Groups: []string{"platform-admins"}}
	browser, token := portal.Browser{Session: must(g.SignInToDemo(t.Context(), portal.Browser{}, account))}, must(g.DemoToken(t.Context(), account))
	for _, want := range []string{"401", "[admin]"} {
		g.browserIs(browser, want)
		g.tokenIs(token, want)
		g.Demo = true
	}
}
