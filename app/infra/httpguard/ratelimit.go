package httpguard

import (
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// AdmitAnonymous counts a call by someone who has not shown who they are.
func (g *Guard) AdmitAnonymous(w http.ResponseWriter, r *http.Request) error {
	key := g.Address(r)
	if address, err := netip.ParseAddr(key); err == nil && address.Unmap().Is6() {
		key = netip.PrefixFrom(address, 64).Masked().String() // One host may have a whole /64.
	}
	return g.anonymous.admit(w, key)
}

// Admit counts a call by a person, in a browser or through any of their tokens.
func (g *Guard) Admit(w http.ResponseWriter, r *http.Request, userID string) error {
	if r.Method == http.MethodGet {
		return g.reads.admit(w, userID)
	}
	return g.writes.admit(w, userID)
}

// limiter is a rate limit for each key, with a burst of one minute's worth.
type limiter struct {
	perMinute uint
	store     *middleware.RateLimiterMemoryStore
}

func newLimiter(perMinute uint) limiter {
	return limiter{perMinute, middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{
		Rate: rate.Limit(perMinute) / 60, Burst: int(min(perMinute, 1<<30)), ExpiresIn: 2 * time.Minute,
	})}
}

func (l limiter) admit(w http.ResponseWriter, key string) error {
	if l.perMinute == 0 {
		return nil
	}
	allowed, err := l.store.Allow(key)
	if err != nil {
		return err
	}
	if allowed {
		return nil
	}
	secondsPerCall := (59 + l.perMinute) / l.perMinute // Rounded up.
	w.Header().Set("Retry-After", strconv.FormatUint(uint64(secondsPerCall), 10))
	return fault.TooMany("That is more than %d such calls in a minute. Wait a moment, then try again.", l.perMinute)
}
