package api_test

import (
	"net/http"
	"net/url"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// untilLimited makes a call until it is refused, and checks the statuses before that.
func untilLimited(t *testing.T, status int, call func() Reply) {
	t.Helper()
	for i := range 500 {
		r := call()
		if r.Status == http.StatusTooManyRequests && i > 0 {
			Equal(t, "whether it says when to come back", r.Expect(429, "Wait a moment").Header.Get("Retry-After") != "", true)
			return
		}
		r.Expect(status)
	}
	t.Error("500 calls met no limit")
}

func TestARateLimitStopsOnlyWhoeverRanIntoIt(t *testing.T) {
	t.Parallel()
	s := StartCompany(t, "SUTLER_RATE_ANONYMOUS=20", "SUTLER_RATE_WRITES=3", "SUTLER_RATE_READS=9", "SUTLER_TRUSTED_PROXIES=127.0.0.0/8")
	b := s.SignIn(Alpha)
	from := func(address string) []string { return []string{"X-Forwarded-For", address} }
	untilLimited(t, 401, func() Reply { return s.Call("nobody", "GET", "/requests", nil, from("192.0.2.1")...) })
	s.Call(Beta, "GET", "/requests", nil, from("192.0.2.1")...).Expect(200)
	untilLimited(t, 303, func() Reply { return Send(t, b.HTTP, "GET", s.URL+"/auth/start", nil, from("192.0.2.2")...) })
	untilLimited(t, 401, func() Reply { return b.Post("/auth/link", url.Values{"code": {"guess"}}, from("192.0.2.3")...) })

	untilLimited(t, 422, func() Reply { return b.Post("/tokens", nil) })
	untilLimited(t, 200, func() Reply { return s.Call(Alpha, "GET", "/requests", nil) })
	s.Call(Beta, "GET", "/requests", nil).Expect(200)
	s.SignedOut().Page("/healthz").Expect(200)
}
