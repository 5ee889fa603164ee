// Package httpguard protects the portal's HTTP server. It sets the security headers, finds the caller's address behind
// proxies, and enforces the rate limits.
package httpguard

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/labstack/echo/v4"
)

// Settings are each a flag and an environment variable.
type Settings struct {
	TrustedProxies string `env:"SUTLER_TRUSTED_PROXIES" placeholder:"LIST" help:"Addresses or CIDR ranges of the proxies whose X-Forwarded-For header is trusted."`
	RateAnonymous  uint   `env:"SUTLER_RATE_ANONYMOUS" default:"300" help:"How many sign-in steps and calls with a bad token one address may make per minute. 0 means no limit."`
	RateWrites     uint   `env:"SUTLER_RATE_WRITES" default:"1200" help:"How many writes (POST) one person may make per minute. 0 means no limit."`
	RateReads      uint   `env:"SUTLER_RATE_READS" default:"30000" help:"How many reads one person may make per minute. 0 means no limit."`
}

// Guard applies the settings to each call. It is safe for concurrent use.
type Guard struct {
	// BaseURL has no trailing slash.
	BaseURL                  string
	address                  echo.IPExtractor
	anonymous, writes, reads limiter
}

// New checks the settings and returns a Guard.
func New(s Settings, baseURL string) (*Guard, error) {
	// echo would trust every private network, and so everyone in the company.
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(s.TrustedProxies)) {
		if one, err := netip.ParseAddr(proxy); err == nil {
			proxy = netip.PrefixFrom(one, one.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(proxy)
		if err != nil {
			return nil, fmt.Errorf("trusted proxy %q must be an address or a range, such as 10.0.0.0/8", proxy)
		}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return &Guard{
		BaseURL: baseURL, address: echo.ExtractIPFromXFFHeader(trust...),
		anonymous: newLimiter(s.RateAnonymous), writes: newLimiter(s.RateWrites), reads: newLimiter(s.RateReads),
	}, nil
}

// Secure reports whether people reach the portal over TLS.
func (g *Guard) Secure() bool { return strings.HasPrefix(g.BaseURL, "https://") }

// Address returns the caller's address: the nearest one that is no trusted proxy.
func (g *Guard) Address(r *http.Request) string { return g.address(r) }

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Permissions-Policy":           "camera=(), microphone=(), geolocation=()",
	"Cache-Control":                "no-store",
}

// maxBody is a little over what pages and the API take. They refuse more, each in its own words.
const maxBody = 1<<20 + 1

// Protect sets the security headers on every answer of next. It waits for the body first, or someone
// could have their rights checked and then hold the rest back until they have lost them.
func (g *Guard) Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		if g.Secure() {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		if r.Body != http.NoBody && r.ContentLength < maxBody {
			body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
			if err != nil {
				http.Error(w, "The body did not arrive whole.", http.StatusBadRequest)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		next.ServeHTTP(w, r)
	})
}
