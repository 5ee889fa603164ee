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

func (c *Client) SignedOut() *Session {
	jar, err := cookiejar.New(nil)
	Must(c.T, err)
	return &Session{Client: c, HTTP: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (c *Client) SignIn(who string) *Session {
	c.T.Helper()
	if c.IdP == nil {
		return c.DemoSignIn(who)
	}
	b := c.SignedOut()
	b.Page(b.Leave("/auth/start", who)).Expect(303)
	b.CSRF = b.Page("/").Expect(200).Input("csrf")
	return b
}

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
	return b.IdP.Authorize(b.Page(strings.TrimPrefix(link, b.URL)).Expect(303).Header.Get("Location"), who).RequestURI()
}

func (b *Session) Page(path string) Reply {
	b.T.Helper()
	return Send(b.T, b.HTTP, "GET", b.URL+path, nil)
}

func (b *Session) Post(path string, form url.Values, headers ...string) Reply {
	b.T.Helper()
	body := form.Encode() + "&csrf=" + b.CSRF
	return Send(b.T, b.HTTP, "POST", b.URL+path, strings.NewReader(body), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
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

func (b *Session) MakeToken(name, team string) string {
	b.T.Helper()
	return b.Post("/tokens", url.Values{"name": {name}, "team": {team}, "days": {"7"}}).Expect(201).Find(`id="secret"[^>]*>([^<]*)`)
}

var LivePath = regexp.MustCompile(`hx-get="([^"]*/live\?[^"]*)"`)
