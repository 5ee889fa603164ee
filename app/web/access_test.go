package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestAnotherTeamSeesAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{}`), "done")
	s.Engine.Hold("plan")
	r := s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 1}`))
	own, other, stranger := s.SignIn(Alpha), s.SignIn(Beta), s.SignedOut()
	request := "/requests/" + r.ID
	Eventually(t, "the plan runs", func() bool { return strings.Contains(own.Page(request).Body, "/log?") })
	log := own.Page(request).Find(`hx-get="([^"]*/log\?)`)
	s.Engine.Release("plan")
	r = s.Await(r, "in_review")

	for _, path := range []string{request, request + "/live", request + "/amend", log, "/requests?after=" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + Note} {
		own.Page(path).Expect(200)
		other.Page(path).Expect(404)
		Equal(t, "where a stranger is sent", stranger.Page(path).Expect(303).Header.Get("Location"), "/sign-in?next="+url.QueryEscape(path))
	}
	mine := s.Submit(Beta, s.Submission("create", "dev/beta/note/theirs", `{}`))
	other.Page(strings.Replace(log, r.ID, mine.ID, 1)).Expect(404)
	for _, path := range []string{"/", "/requests", "/teams/beta"} {
		Equal(t, path+" lists the other team's request", strings.Contains(other.Text(path), "for alpha"), false)
	}
	other.Page("/inbox").Expect(403)
	other.Page("/resources/" + Note + "/change").Expect(403)
	other.Post("/resources/"+Note+"/sync", nil).Expect(403)

	for _, path := range []string{request, "/requests?team=alpha", "/resources/" + Note, "/resources/" + Note + "/outputs"} {
		s.Call(Alpha, "GET", path, nil).Expect(200)
		s.Call(Beta, "GET", path, nil).Expect(404)
		s.Call("nobody", "GET", path, nil).Expect(401)
	}
	Equal(t, "requests that beta lists", len(Decode[[]api.Request](s.Call(Beta, "GET", "/requests", nil))), 1)
	s.Call(Beta, "POST", "/requests", s.Submission("create", "dev/alpha/note/two", `{}`)).Expect(403)
	s.Call(Reviewer2, "POST", "/requests", s.Submission("create", "dev/alpha/note/two", `{}`)).Expect(403)
	consent, reason := api.Consent{Seal: r.Seal}, api.Explanation{Reason: "Because"}
	for verb, body := range map[string]any{
		"approve": consent, "apply": consent, "reject": reason, "cancel": reason, "retry": reason, "revert": reason, "amend": api.Amendment{Values: s.Values(`{}`)},
	} {
		s.Decide(Beta, verb, r, body).Expect(404)
		s.Decide("nobody", verb, r, body).Expect(401)
		form := url.Values{"seal": {r.Seal}, "reason": {"Because"}}
		other.Post(request+"/"+verb, form).Expect(404)
		stranger.Post(request+"/"+verb, form).Expect(401)
	}
	Equal(t, "the request afterwards", s.Get(r), r)
}

func TestFormsAreRefusedFromElsewhere(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{}`)
	browser, path, form := s.SignIn(Reviewer2), "/requests/"+r.ID+"/approve", url.Values{"seal": {r.Seal}}

	browser.Post(path, form, "Sec-Fetch-Site", "cross-site").Expect(403)
	browser.Post(path, form, "Origin", "https://elsewhere.example").Expect(403)
	s.SignedOut().Post("/demo/sign-in", url.Values{"account": {Admin}}, "Sec-Fetch-Site", "cross-site").Expect(403)
	s.SignedOut().Post("/demo/sign-in", url.Values{"account": {Admin}}, "Host", "rebound.example").Expect(403)
	own := browser.CSRF
	for _, browser.CSRF = range []string{"", s.SignIn(Reviewer2).CSRF} {
		browser.Post(path, form).Expect(403)
	}
	Send(t, browser.HTTP, "GET", s.URL+"/api/v1/requests", nil).Expect(401)
	Equal(t, "approvals", s.Get(r).ApprovedBy, []string{})

	for _, next := range []string{"//elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", "https://elsewhere.example"} {
		reply := s.SignedOut().Post("/demo/sign-in", url.Values{"account": {Admin}, "next": {next}})
		Equal(t, "where "+next+" leads", reply.Header.Get("Location"), "/")
	}

	browser.CSRF = own
	site, err := url.Parse(s.URL)
	Must(t, err)
	cookies := browser.HTTP.Jar.Cookies(site)
	browser.Post("/sign-out", nil).Expect(303)
	browser.HTTP.Jar.SetCookies(site, cookies)
	browser.Page("/inbox").Expect(303)
}

func TestBehindTLSCookiesAreLockedToTheHostAndHeadersAreStrict(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO()
	s.Env = append(s.Env, "SUTLER_BASE_URL= HTTPS://Sutler.Example.com/ ")
	b := s.Start().SignedOut()
	b.HTTP.Jar = nil
	cookie := func(r Reply) string {
		t.Helper()
		lines := r.Header.Values("Set-Cookie")
		c, err := http.ParseSetCookie(lines[len(lines)-1])
		if Must(t, err); !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "/" || c.Domain != "" {
			t.Errorf("the cookie is %s", c)
		}
		return c.Name + "=" + c.Value
	}
	start := Send(t, b.HTTP, "GET", s.URL+"/auth/start", nil, "Host", "forged.example", "X-Forwarded-Host", "forged.example").Expect(303)
	back := s.SSO.Authorize(start.Header.Get("Location"), Alpha)
	Equal(t, "the redirect URI", back.Scheme+"://"+back.Host+back.Path, "https://sutler.example.com/auth/callback")
	session := cookie(Send(t, b.HTTP, "GET", s.URL+back.RequestURI(), nil, "Cookie", cookie(start)).Expect(303))

	Send(t, b.HTTP, "GET", s.URL+"/profile", nil, "Cookie", strings.TrimPrefix(session, "__Host-")).Expect(303)
	page := Send(t, b.HTTP, "GET", s.URL+"/profile", nil, "Cookie", session).Expect(200)
	for name, want := range map[string]string{
		"Strict-Transport-Security": "max-age=", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff",
		"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "Content-Security-Policy": "frame-ancestors 'none'",
	} {
		Contains(t, page.Header.Get(name), want)
	}
	// The Host header of these is not the base URL's, as behind a proxy that rewrites it.
	b.Post("/sign-out", nil, "Origin", "https://sutler.example.com").Expect(303)
	b.Post("/sign-out", nil, "Origin", "https://team.example.com").Expect(403)
	Send(t, b.HTTP, "GET", s.URL+"/", nil, "X-Padding", strings.Repeat("x", 80<<10)).Expect(431)
}

func TestARefusedFormIsAuditedButNotItsPreviewAndNoEntryIsHuge(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	r, b := s.InReview(Note, `{}`), s.SignIn(Beta)
	for _, intent := range []string{"check", ""} {
		b.Post("/requests/"+r.ID+"/amend", url.Values{"intent": {intent}}).Expect(404)
		b.Post("/resources/"+Note+"/change", url.Values{"intent": {intent}}).Expect(403)
		b.Post("/new/note", url.Values{"intent": {intent}, "environment": {"prod"}, "name": {"two"}})
	}
	s.Call(Beta, "POST", "/requests", s.Submission("create", "prod/beta/"+strings.Repeat("k", 900_000)+"/a", `{}`)).Expect(403)
	var got []string
	for _, e := range s.AuditLog("result=refused") {
		got = append(got, fmt.Sprint(e.Action, " ", e.Resource, " ", len(e.Detail) < 200))
	}
	Equal(t, "refusals", got, []string{"request.amend " + Note + " true", "request.submit " + Note + " true", "request.submit prod/beta/note/two true", "request.submit  true"})
}
