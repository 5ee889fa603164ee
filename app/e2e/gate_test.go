package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestBehindTLSCookiesAreLockedToTheHostAndHeadersAreStrict(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake()
	s.env = append(s.env, "SUTLER_BASE_URL= HTTPS://Sutler.Example.com/ ")
	b := s.start().signedOut()
	b.client.Jar = nil
	cookie := func(r reply) string {
		t.Helper()
		lines := r.header.Values("Set-Cookie")
		c, err := http.ParseSetCookie(lines[len(lines)-1])
		if must(t, err); !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "/" || c.Domain != "" {
			t.Errorf("the cookie is %s", c)
		}
		return c.Name + "=" + c.Value
	}
	start := send(t, b.client, "GET", s.URL+"/auth/start", nil, "Host", "forged.example", "X-Forwarded-Host", "forged.example").expect(303)
	back := s.idp.Authorize(start.header.Get("Location"), alpha)
	equal(t, "the redirect URI", back.Scheme+"://"+back.Host+back.Path, "https://sutler.example.com/auth/callback")
	session := cookie(send(t, b.client, "GET", s.URL+back.RequestURI(), nil, "Cookie", cookie(start)).expect(303))

	send(t, b.client, "GET", s.URL+"/profile", nil, "Cookie", strings.TrimPrefix(session, "__Host-")).expect(303)
	page := send(t, b.client, "GET", s.URL+"/profile", nil, "Cookie", session).expect(200)
	for name, want := range map[string]string{
		"Strict-Transport-Security": "max-age=", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff",
		"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "Content-Security-Policy": "frame-ancestors 'none'",
	} {
		contains(t, page.header.Get(name), want)
	}
	// The Host header of these is not the base URL's, as behind a proxy that rewrites it.
	b.post("/sign-out", nil, "Origin", "https://sutler.example.com").expect(303)
	b.post("/sign-out", nil, "Origin", "https://team.example.com").expect(403)
	send(t, b.client, "GET", s.URL+"/", nil, "X-Padding", strings.Repeat("x", 80<<10)).expect(431)
}

// untilLimited makes a call until it is refused, and checks the statuses before that.
func untilLimited(t *testing.T, status int, call func() reply) {
	t.Helper()
	for i := range 500 {
		r := call()
		if r.status == http.StatusTooManyRequests && i > 0 {
			equal(t, "whether it says when to come back", r.expect(429, "Wait a moment").header.Get("Retry-After") != "", true)
			return
		}
		r.expect(status)
	}
	t.Error("500 calls met no limit")
}

func TestARateLimitStopsOnlyWhoeverRanIntoIt(t *testing.T) {
	t.Parallel()
	s := startCompany(t, "SUTLER_RATE_ANONYMOUS=20", "SUTLER_RATE_WRITES=3", "SUTLER_RATE_READS=9", "SUTLER_TRUSTED_PROXIES=127.0.0.0/8")
	b := s.signIn(alpha)
	from := func(address string) []string { return []string{"X-Forwarded-For", address} }
	untilLimited(t, 401, func() reply { return s.call("nobody", "GET", "/requests", nil, from("192.0.2.1")...) })
	s.call(beta, "GET", "/requests", nil, from("192.0.2.1")...).expect(200)
	untilLimited(t, 303, func() reply { return send(t, b.client, "GET", s.URL+"/auth/start", nil, from("192.0.2.2")...) })
	untilLimited(t, 401, func() reply { return b.post("/auth/link", url.Values{"code": {"guess"}}, from("192.0.2.3")...) })

	untilLimited(t, 422, func() reply { return b.post("/tokens", nil) })
	untilLimited(t, 200, func() reply { return s.call(alpha, "GET", "/requests", nil) })
	s.call(beta, "GET", "/requests", nil).expect(200)
	s.signedOut().page("/healthz").expect(200)
}
