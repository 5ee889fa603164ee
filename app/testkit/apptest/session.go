package apptest

import (
	"crypto/rand"
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// Session is a browser without JavaScript.
type Session struct {
	*Client
	HTTP *http.Client
	CSRF string
}

// SignedOut returns a new browser.
func (c *Client) SignedOut() *Session {
	jar, err := cookiejar.New(nil)
	Must(c.T, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Session{Client: c, HTTP: &http.Client{Jar: jar, CheckRedirect: stay}}
}

// SignIn returns a new browser in which that person has signed in, at the identity provider if there is one.
func (c *Client) SignIn(who string) *Session {
	c.T.Helper()
	if c.SSO == nil {
		return c.DemoSignIn(who)
	}
	b := c.SignedOut()
	b.Page(b.Leave("/auth/start", who)).Expect(303)
	b.CSRF = b.Page("/").Expect(200).Input("csrf")
	return b
}

// DemoSignIn is SignIn with one of the demo's accounts.
func (c *Client) DemoSignIn(who string) *Session {
	c.T.Helper()
	b := c.SignedOut()
	b.Post("/demo/sign-in", url.Values{"account": {who}}).Expect(303)
	b.CSRF = b.Page("/").Expect(200).Input("csrf")
	return b
}

// Leave follows a link to the identity provider, signs in there, and returns the path that it sends the browser back to.
func (b *Session) Leave(link, who string) string {
	b.T.Helper()
	return b.SSO.Authorize(b.Page(strings.TrimPrefix(link, b.URL)).Expect(303).Header.Get("Location"), who).RequestURI()
}

// Page gets a path, and follows no redirect.
func (b *Session) Page(path string) Reply {
	b.T.Helper()
	return Send(b.T, b.HTTP, "GET", b.URL+path, nil)
}

// Post posts a form with the session's CSRF token. headers are pairs of name and value.
func (b *Session) Post(path string, form url.Values, headers ...string) Reply {
	b.T.Helper()
	body := form.Encode() + "&csrf=" + b.CSRF
	headers = append(headers, "Content-Type", "application/x-www-form-urlencoded")
	return Send(b.T, b.HTTP, "POST", b.URL+path, strings.NewReader(body), headers...)
}

// Send submits a page's form as it was filled in, but for these names and values.
func (b *Session) Send(path string, pairs ...string) api.Request {
	b.T.Helper()
	form := url.Values{"reason": {"For a test"}, "nonce": {rand.Text()}}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	return b.Await(api.Request{ID: strings.TrimPrefix(b.Post(path, form).Expect(303).Header.Get("Location"), "/requests/")}, "in_review")
}

var tags = regexp.MustCompile(`\s*(<[^>]*>\s*)+`)

// Text returns a page's words.
func (b *Session) Text(path string) string {
	b.T.Helper()
	return html.UnescapeString(tags.ReplaceAllString(b.Page(path).Expect(200).Body, " "))
}

// MakeToken makes an API token for the person, or for that team.
func (b *Session) MakeToken(name, team string) string {
	b.T.Helper()
	return b.Post("/tokens", url.Values{"name": {name}, "team": {team}, "days": {"7"}}).Expect(201).Find(`id="secret"[^>]*>([^<]*)`)
}

// LivePath finds the path at which a request's page asks for news.
var LivePath = regexp.MustCompile(`hx-get="([^"]*/live\?[^"]*)"`)
