package web_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestSigningInLeadsBackToThePageFirstAskedForAndNowhereElse(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO().Start()
	b := s.SignedOut()
	link := b.Page(b.Page("/requests?phase=open").Expect(303).Header.Get("Location")).Expect(200).Find(`id="sso"[^>]* href="([^"]*)"`)
	first, second := b.Leave(link, Alpha), b.Leave("/auth/start?next=//elsewhere.example", Alpha)

	s.SignedOut().Page(first).Expect(401, "started in another browser")
	b.Page(strings.Replace(first, "state=", "state=X", 1)).Expect(401, "started in another browser")
	Equal(t, "where the first tab lands", b.Page(first).Expect(303).Header.Get("Location"), "/requests?phase=open")
	Equal(t, "where the second tab lands", b.Page(second).Expect(303).Header.Get("Location"), "/")
	b.Page(first).Expect(401, "has been used")
	b.Page("/requests").Expect(200)

	s.SSO.Set(Beta, oidctest.User{Forge: true})
	forger := s.SignedOut()
	forger.Page(forger.Leave("/auth/start", Beta)).Expect(401, "could not accept")
	forger.Page("/").Expect(303)
	Contains(t, s.Read("server.log"), "failed to verify signature")
}

func TestAFormSurvivesItsSignInButNotAChangeOfPerson(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	b, form := s.SignIn(Alpha), url.Values{"name": {"one"}, "reason": {"Typed before lunch"}}
	s.SignIn(Alpha).Post("/sign-out", url.Values{"everywhere": {"yes"}}).Expect(303)
	b.Post("/new/note", form).Expect(401, "is not lost")
	b.Page(b.Leave("/auth/start", Reviewer1)).Expect(303)
	b.Post("/new/note", form).Expect(403, "an earlier sign-in")
	b.Page(b.Leave("/auth/start", Alpha)).Expect(303)
	b.Post("/new/note", form).Expect(303)
}

func TestSomeoneWithoutARefreshTokenCanAskForOne(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO().Start()
	s.SSO.Set(Alpha, oidctest.User{NoRefresh: true})
	for who, want := range map[string]bool{Alpha: true, Beta: false} {
		b := s.SignIn(who)
		link := strings.TrimPrefix(b.Page("/profile").Find(`id="refetch" href="([^"]*)"`), s.URL)
		Equal(t, who+" is asked for consent", strings.Contains(b.Page(link).Expect(303).Header.Get("Location"), "prompt=consent"), want)
	}
}

func TestSomeoneWithNoTeamIsToldWhyAndWhomToAsk(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO().Start()
	Contains(t, s.SignIn(Newcomer).Text("/"), "You are in no team yet", "Ask #platform-help", "canteen")
	for want, id := range map[string]oidctest.Claims{
		"too many groups":                               {"hasgroups": true},
		"sent no claim named groups":                    {},
		"sent an empty list":                            {"groups": []string{}},
		"Reviewer in prod granted through sre":          {"groups": "sre"},
		"<b>group</b>":                                  {"groups": "<b>group</b>"},
		"neither a string nor a list":                   {"groups": 7},
		"not verified by the identity provider":         {"email_verified": "false"},
		"Member of team alpha granted through ml-alpha": {"groups": []string{"ml-alpha"}},
	} {
		s.SSO.Set(Newcomer, oidctest.User{IDToken: id})
		Contains(t, s.SignIn(Newcomer).Text("/profile"), want)
	}
}

func TestAReviewerWhoLosesTheGroupLosesItInBrowserAndToken(t *testing.T) {
	t.Parallel()
	s := StartCompany(t, "SUTLER_GROUPS_RECHECK=5m")
	r, browser := s.InReview(Note, `{}`), s.SignIn(Reviewer1)
	s.Call(Reviewer1, "GET", "/requests?team=beta", nil).Expect(200)
	s.SSO.Set(Reviewer1, InGroups("ml-alpha"))
	s.Skip(5 * time.Minute)
	Eventually(t, "the token loses the role", func() bool { return s.Call(Reviewer1, "GET", "/requests?team=beta", nil).Status == 404 })
	s.Approve(Reviewer1, r).Expect(403)
	browser.Page("/inbox").Expect(403)

	s.SSO.Set(Reviewer1, oidctest.User{Disabled: true})
	s.Skip(5 * time.Minute)
	Eventually(t, "the browser is signed out", func() bool { return browser.Page("/").Status == 303 })
	s.Approve(Reviewer1, r).Expect(401, "paused")
	poll := Send(t, browser.HTTP, "GET", s.URL+"/requests/"+r.ID+"/live", nil, "HX-Request", "true").Expect(401)
	Equal(t, "whether an open page is told to reload, and so to lose what was typed", poll.Header.Get("HX-Refresh"), "")
}

func TestProdIsApprovedAndAppliedOnlyAfterASecondFactor(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	r := s.InReview("prod/alpha/note/one", `{}`)
	path, consent, b := "/requests/"+r.ID, url.Values{"seal": {r.Seal}}, s.SignIn(ProdReviewer)
	s.Approve(ProdReviewer, r).Expect(403, "An API token cannot")
	link := b.Post(path+"/approve", consent).Expect(403, "a stronger sign-in").Find(`id="step-up"[^>]* href="([^"]*)"`)

	s.SSO.Set(ProdReviewer, oidctest.User{IDToken: oidctest.Claims{"groups": "sre", "acr": "pwd"}})
	b.Page(b.Leave(link, ProdReviewer)).Expect(403, "That sign-in is not enough", `the class "pwd"`)
	s.SSO.Set(ProdReviewer, InGroups("sre"))
	Equal(t, "where the step-up leads", b.Page(b.Leave(link, ProdReviewer)).Expect(303).Header.Get("Location"), path)
	b.CSRF = b.Page(path).Expect(200, "Approve this plan").Input("csrf")
	b.Post(path+"/approve", consent).Expect(303)

	s.Decide(ProdReviewer, "apply", r, api.Consent{Seal: r.Seal}).Expect(403)
	s.SignIn(Reviewer2).Post(path+"/apply", consent).Expect(403)
	b.Post(path+"/apply", consent).Expect(303)
	s.Await(r, "done")
}

func TestAFormForAPlaceThatIsNotOnOfferLosesNothingAndSubmitsNothing(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	Equal(t, "beta is offered prod", strings.Contains(s.SignIn(Beta).Page("/new/note").Expect(200).Body, `value="prod"`), false)
	s.SSO.Set(Newcomer, InGroups("ml-alpha", "ml-beta"))
	form := url.Values{"team": {"beta"}, "environment": {"prod"}, "name": {"one"}, "reason": {"My long reason"}}
	s.SignIn(Newcomer).Post("/new/note", form).Expect(403, "does not offer note in prod to team beta", "My long reason")
	Equal(t, "requests", Decode[[]api.Request](s.Call(Admin, "GET", "/requests", nil)), []api.Request{})
}
