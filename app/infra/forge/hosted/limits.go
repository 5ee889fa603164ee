package hosted

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// LimitError means that the forge has asked for quiet.
type LimitError struct{ Until time.Time }

func (e *LimitError) Error() string {
	return fmt.Sprintf("the forge's rate limit is reached, so Sutler leaves it alone until %s UTC", e.Until.UTC().Format(time.TimeOnly))
}

// limits sends nothing while the forge has asked for quiet. Callers fail at once and come back by
// themselves, so no worker sleeps through the wait.
type limits struct {
	next   http.RoundTripper
	writes *rate.Limiter
	now    func() time.Time

	mu    sync.Mutex
	until time.Time
	// strikes counts the refusals in a row.
	strikes int
}

func newLimits(next http.RoundTripper, paceWrites bool, now func() time.Time) *limits {
	l := &limits{next: next, writes: rate.NewLimiter(rate.Inf, 0), now: now}
	if paceWrites {
		l.writes = rate.NewLimiter(1, 15) // GitHub allows 80 a minute.
	}
	return l
}

func (l *limits) RoundTrip(req *http.Request) (*http.Response, error) {
	err := l.quiet()
	if err == nil && req.Method != http.MethodGet {
		err = cmp.Or(l.writes.Wait(req.Context()), l.quiet())
	}
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	resp, err := l.next.RoundTrip(req)
	if err == nil {
		l.heed(resp.Header, false)
	} else if e, ok := errors.AsType[*StatusError](err); ok {
		l.heed(e.header, e.Code == http.StatusTooManyRequests || e.Code == http.StatusForbidden && strings.Contains(strings.ToLower(e.Message), "rate limit"))
		// Not the answer itself, or a 403 would pass for a missing right.
		if e.Code == http.StatusTooManyRequests || e.Code == http.StatusForbidden {
			err = cmp.Or(l.quiet(), err)
		}
	}
	return resp, err
}

func (l *limits) quiet() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.now().Before(l.until) {
		return &LimitError{l.until}
	}
	return nil
}

// heed follows GitHub's order, which suits the others: Retry-After, else the reset of a spent
// allowance, else a minute and then twice as long each time.
func (l *limits) heed(h http.Header, refused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	field := func(name string) string { return cmp.Or(h.Get("X-RateLimit-"+name), h.Get("RateLimit-"+name)) }
	theirNow, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		theirNow = l.now()
	}
	var wait time.Duration
	if seconds, err := strconv.ParseInt(h.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = at.Sub(theirNow)
	} else if reset, err := strconv.ParseInt(field("Reset"), 10, 64); err == nil && field("Remaining") == "0" {
		wait = time.Unix(reset, 0).Sub(theirNow)
	} else if refused {
		wait = time.Minute << min(l.strikes, 4)
	}
	if l.strikes++; refused {
		wait = max(wait, time.Second)
	} else {
		l.strikes = 0
	}
	if until := l.now().Add(min(wait, time.Hour)); until.After(l.until) {
		l.until = until
	}
}
