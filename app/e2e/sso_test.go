package e2e

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// Beside namesakes of the demo's accounts, the fake identity provider knows these.
const (
	auditor      = "auditor"
	prodReviewer = "prod-reviewer"
	newcomer     = "newcomer"
)

// company is the test repo with every role, and a prod that demands a second factor.
var company = scaffold.Files{"sutler.hcl": []byte(`
contact = "#platform-help"
reviewers { groups = ["platform"] }
reviewers {
  groups       = ["sre"]
  environments = ["prod"]
}
admins { groups = ["platform-admins"] }
auditors { groups = ["audit"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {}
environment "prod" {
  apply = "manual"
  teams = ["alpha"]
  sign_in {
    max_age = "15m"
    acr     = ["mfa"]
  }
}
kind "note" { module = "modules/note" }`)}

func inGroups(groups ...string) oidctest.User {
	return oidctest.User{IDToken: oidctest.Claims{"groups": append([]string{}, groups...)}}
}

// asServe makes the server a `sutler serve`.
func (s *server) asServe(issuer, clientID, clientSecret string) *server {
	s.env = append(s.env, "SUTLER_OIDC_ISSUER="+issuer, "SUTLER_OIDC_CLIENT_ID="+clientID, "SUTLER_OIDC_CLIENT_SECRET="+clientSecret)
	s.serve = true
	return s
}

// choosePort fixes the address before the start, as a redirect URI needs.
func (s *server) choosePort() *server {
	l, _, err := listen.Loopback(s.t.Context(), filepath.Join(s.scratch, "port"))
	must(s.t, err)
	must(s.t, l.Close())
	s.URL, s.Repo = "http://"+l.Addr().String(), filepath.Join(s.data, "repo.git")
	return s
}

// behindFake puts `sutler serve` behind a fake identity provider.
func (s *server) behindFake() *server {
	s.idp = oidctest.Start(s.t, time.Now)
	for who, groups := range map[string]string{
		alpha: "ml-alpha", beta: "ml-beta", reviewer1: "platform ml-alpha", reviewer2: "platform", admin: "platform-admins",
		auditor: "audit", prodReviewer: "sre", newcomer: "canteen",
	} {
		s.idp.Set(who, inGroups(strings.Fields(groups)...))
	}
	return s.choosePort().asServe(s.idp.URL, oidctest.ClientID, oidctest.ClientSecret)
}

// startCompany starts `sutler serve` on the company's repo, and has everyone with a role make a token.
func startCompany(t *testing.T, env ...string) *server {
	t.Helper()
	s := newNotes(t, company).behindFake()
	s.env = append(s.env, env...)
	return s.start().makeTokens()
}

func (s *server) makeTokens() *server {
	s.Tokens = map[string]string{}
	for _, who := range []string{alpha, beta, reviewer1, reviewer2, admin, auditor, prodReviewer} {
		s.Tokens[who] = s.signIn(who).makeToken("tests", "")
	}
	return s
}

func (b *session) makeToken(name, team string) string {
	b.t.Helper()
	return b.post("/tokens", url.Values{"name": {name}, "team": {team}, "days": {"7"}}).expect(201).find(`id="secret"[^>]*>([^<]*)`)
}

// leave follows a link to the identity provider, signs in there, and returns the path that it sends the browser back to.
func (b *session) leave(link, who string) string {
	b.t.Helper()
	return b.idp.Authorize(b.page(strings.TrimPrefix(link, b.URL)).expect(303).header.Get("Location"), who).RequestURI()
}

func TestSigningInLeadsBackToThePageFirstAskedForAndNowhereElse(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake().start()
	b := s.signedOut()
	link := b.page(b.page("/requests?phase=open").expect(303).header.Get("Location")).expect(200).find(`id="sso"[^>]* href="([^"]*)"`)
	first, second := b.leave(link, alpha), b.leave("/auth/start?next=//elsewhere.example", alpha)

	s.signedOut().page(first).expect(401, "started in another browser")
	b.page(strings.Replace(first, "state=", "state=X", 1)).expect(401, "started in another browser")
	equal(t, "where the first tab lands", b.page(first).expect(303).header.Get("Location"), "/requests?phase=open")
	equal(t, "where the second tab lands", b.page(second).expect(303).header.Get("Location"), "/")
	b.page(first).expect(401, "has been used")
	b.page("/requests").expect(200)

	s.idp.Set(beta, oidctest.User{Forge: true})
	forger := s.signedOut()
	forger.page(forger.leave("/auth/start", beta)).expect(401, "could not accept")
	forger.page("/").expect(303)
	contains(t, s.read("server.log"), "failed to verify signature")
}

func TestAFormSurvivesItsSignInButNotAChangeOfPerson(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	b, form := s.signIn(alpha), url.Values{"name": {"one"}, "reason": {"Typed before lunch"}}
	s.signIn(alpha).post("/sign-out", url.Values{"everywhere": {"yes"}}).expect(303)
	b.post("/new/note", form).expect(401, "is not lost")
	b.page(b.leave("/auth/start", reviewer1)).expect(303)
	b.post("/new/note", form).expect(403, "an earlier sign-in")
	b.page(b.leave("/auth/start", alpha)).expect(303)
	b.post("/new/note", form).expect(303)
}

func TestSomeoneWithoutARefreshTokenCanAskForOne(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake().start()
	s.idp.Set(alpha, oidctest.User{NoRefresh: true})
	for who, want := range map[string]bool{alpha: true, beta: false} {
		b := s.signIn(who)
		link := strings.TrimPrefix(b.page("/profile").find(`id="refetch" href="([^"]*)"`), s.URL)
		equal(t, who+" is asked for consent", strings.Contains(b.page(link).expect(303).header.Get("Location"), "prompt=consent"), want)
	}
}

func TestSomeoneWithNoTeamIsToldWhyAndWhomToAsk(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake().start()
	contains(t, s.signIn(newcomer).text("/"), "You are in no team yet", "Ask #platform-help", "canteen")
	for want, id := range map[string]oidctest.Claims{
		"too many groups":                       {"hasgroups": true},
		"sent no claim named groups":            {},
		"sent an empty list":                    {"groups": []string{}},
		"Reviewer in prod through sre":          {"groups": "sre"},
		"<b>group</b>":                          {"groups": "<b>group</b>"},
		"neither a text nor a list":             {"groups": 7},
		"not verified, so it gives no role":     {"email_verified": "false"},
		"Member of team alpha through ml-alpha": {"groups": []string{"ml-alpha"}},
	} {
		s.idp.Set(newcomer, oidctest.User{IDToken: id})
		contains(t, s.signIn(newcomer).text("/profile"), want)
	}
}

func TestAReviewerWhoLosesTheGroupLosesItInBrowserAndToken(t *testing.T) {
	t.Parallel()
	s := startCompany(t, "SUTLER_GROUPS_RECHECK=1s")
	r, browser := s.inReview(note, `{}`), s.signIn(reviewer1)
	s.call(reviewer1, "GET", "/requests?team=beta", nil).expect(200)
	s.idp.Set(reviewer1, inGroups("ml-alpha"))
	eventually(t, "the token loses the role", func() bool { return s.call(reviewer1, "GET", "/requests?team=beta", nil).status == 404 })
	s.approve(reviewer1, r).expect(403)
	browser.page("/inbox").expect(403)

	s.idp.Set(reviewer1, oidctest.User{Disabled: true})
	eventually(t, "the browser is signed out", func() bool { return browser.page("/").status == 303 })
	s.approve(reviewer1, r).expect(401, "paused")
	poll := send(t, browser.client, "GET", s.URL+"/requests/"+r.ID+"/live", nil, "HX-Request", "true").expect(401)
	equal(t, "an open page is told to reload", poll.header.Get("HX-Refresh"), "true")
}

func TestProdIsApprovedAndAppliedOnlyAfterASecondFactor(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	r := s.inReview("prod/alpha/note/one", `{}`)
	path, consent, b := "/requests/"+r.ID, url.Values{"seal": {r.Seal}}, s.signIn(prodReviewer)
	s.approve(prodReviewer, r).expect(403, "An API token cannot")
	link := b.post(path+"/approve", consent).expect(403, "a stronger sign-in").find(`id="step-up"[^>]* href="([^"]*)"`)

	s.idp.Set(prodReviewer, oidctest.User{IDToken: oidctest.Claims{"groups": "sre", "acr": "pwd"}})
	b.page(b.leave(link, prodReviewer)).expect(403, "That sign-in is not enough", `the class "pwd"`)
	s.idp.Set(prodReviewer, inGroups("sre"))
	equal(t, "where the step-up leads", b.page(b.leave(link, prodReviewer)).expect(303).header.Get("Location"), path)
	b.csrf = b.page(path).expect(200, "Approve this plan").input("csrf")
	b.post(path+"/approve", consent).expect(303)

	s.decide(prodReviewer, "apply", r, api.Consent{Seal: r.Seal}).expect(403)
	s.signIn(reviewer2).post(path+"/apply", consent).expect(403)
	b.post(path+"/apply", consent).expect(303)
	s.await(r, "done")
}

func TestAFormForAPlaceThatIsNotOnOfferLosesNothingAndSubmitsNothing(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	equal(t, "beta is offered prod", strings.Contains(s.signIn(beta).page("/new/note").expect(200).body, `value="prod"`), false)
	s.idp.Set(newcomer, inGroups("ml-alpha", "ml-beta"))
	form := url.Values{"team": {"beta"}, "environment": {"prod"}, "name": {"one"}, "reason": {"My long reason"}}
	s.signIn(newcomer).post("/new/note", form).expect(403, "does not offer note in prod to team beta", "My long reason")
	equal(t, "requests", decode[[]api.Request](s.call(admin, "GET", "/requests", nil)), []api.Request{})
}

func TestALockedOutAdminGetsInFromTheHostWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake()
	s.idp.Fail("/")
	b := s.start().signedOut()
	b.page("/auth/start").expect(503, "does not answer")
	contains(t, s.read("server.log"), "nobody can sign in until")

	link, err := s.command(s.scratch, "sign-in-link")
	must(t, err)
	path := strings.TrimPrefix(strings.TrimSpace(link), s.URL)
	s.signedOut().page(path).expect(200) // A preview does not use it up.
	form := url.Values{"code": {b.page(path).expect(200).input("code")}}
	b.page("/people").expect(303)
	b.post("/auth/link", form).expect(303)
	s.signedOut().post("/auth/link", form).expect(401, "has been used")
	contains(t, b.text("/audit"), "host.sign_in_link", "on the host")

	s.idp.Fail("")
	s.signIn(alpha)
	contains(t, b.text("/people"), "Member of team alpha")
}

func TestServeHasNoDemoAccountsAndNeedsAWayToSignIn(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	signedIn := s.signIn(admin)
	s.stop(syscall.SIGTERM)
	_, err := s.command(s.scratch, "serve", "--listen", "127.0.0.1:0")
	contains(t, fmt.Sprint(err), "nobody could sign in", "SUTLER_OIDC_ISSUER")

	stranger := s.behindFake().start().signedOut()
	equal(t, "the sign-in page offers demo accounts", strings.Contains(stranger.text("/sign-in"), alpha), false)
	stranger.post("/demo/sign-in", url.Values{"account": {admin}}).expect(404)
	signedIn.page("/inbox").expect(303)
	s.call(admin, "GET", "/requests", nil).expect(401)
}
