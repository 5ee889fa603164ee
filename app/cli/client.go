// Package cli holds the commands that use a portal through its API.
package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/api"
)

// The exit codes. Scripts rely on them.
const (
	ExitError = 1
	// ExitInvalid is a wrong flag, argument or value.
	ExitInvalid  = 2
	ExitDenied   = 3
	ExitNotFound = 4
	ExitConflict = 5
	// ExitNotDone is a wait that ended in any phase but done.
	ExitNotDone = 6
	ExitTimeout = 7
)

// Failure is an error with an exit code of its own.
type Failure struct {
	Code    int
	Message string
	// passing is true if the same call may work in a moment.
	passing bool
}

func (f *Failure) Error() string { return f.Message }

func fail(code int, format string, args ...any) error {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Connection says which portal to use, and as whom. The token is no flag, since others can read a command line.
type Connection struct {
	URL string `env:"SUTLER_URL" placeholder:"URL" help:"The portal. The token comes from SUTLER_TOKEN."`
}

// Terminal is the world of a command.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Asks is true if a person can answer on In, Shows if Out is their screen, and Redraws if a line on Err can be written over.
	Asks, Shows, Redraws bool
	Token                string
}

type client struct {
	base, token string
	http        *http.Client
}

func (c Connection) open(t Terminal) (client, error) {
	base, token := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(c.URL), "/"), api.Prefix), strings.TrimSpace(t.Token)
	if u, err := url.Parse(base); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return client{}, fail(ExitInvalid, "set SUTLER_URL to the portal's address, such as https://sutler.example.com")
	}
	if token == "" {
		return client{}, fail(ExitDenied, "set SUTLER_TOKEN to an API token; make one at %s/tokens", base)
	}
	// A redirect would turn a post into a read, and usually leads to a proxy's sign-in page.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client{base, token, &http.Client{Timeout: time.Minute, CheckRedirect: noRedirect}}, nil
}

// call is one call of the API. body, unless nil, is sent as JSON.
type call struct {
	path string
	body any
	key  string
}

// do returns the answer's body, and the path of the next page if there is one.
func (c client) do(ctx context.Context, what call) (body []byte, next string, err error) {
	method, content := http.MethodGet, []byte(nil)
	if what.body != nil {
		method = http.MethodPost
		if content, err = json.Marshal(what.body); err != nil {
			return nil, "", err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.base+api.Prefix+what.path, bytes.NewReader(content))
	if err != nil {
		return nil, "", err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	if what.key != "" {
		req.Header.Set("Idempotency-Key", what.key)
	}
	resp, err := c.http.Do(req)
	if err == nil {
		body, err = io.ReadAll(resp.Body)
		err = errors.Join(err, resp.Body.Close())
	}
	switch {
	case err != nil:
		return nil, "", &Failure{Code: ExitError, Message: "no answer from the portal: " + err.Error(), passing: true}
	case resp.StatusCode/100 != 2:
		return nil, "", c.refusal(resp.StatusCode, body)
	case strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"):
		return nil, "", fail(ExitError, "%s answered with a web page; check that SUTLER_URL is the portal's address", c.base)
	}
	if match := nextPage.FindStringSubmatch(resp.Header.Get("Link")); match != nil {
		next = match[1]
	}
	return body, next, nil
}

// Only the path is taken, so that the token goes to no other host than the one that was named.
var nextPage = regexp.MustCompile(`<[^>]*?` + api.Prefix + `(/[^>]*)>; rel="next"`)

func (c client) refusal(status int, body []byte) error {
	failure := &Failure{Code: ExitError, passing: status >= http.StatusInternalServerError || status == http.StatusTooManyRequests}
	var problem huma.ErrorModel
	if json.Unmarshal(body, &problem) != nil || problem.Status != status {
		failure.Message = fmt.Sprintf("%s answered %d %s; check that SUTLER_URL is the portal's address", c.base, status, http.StatusText(status))
		return failure
	}
	if code, known := map[int]int{401: ExitDenied, 403: ExitDenied, 404: ExitNotFound, 409: ExitConflict, 413: ExitInvalid, 422: ExitInvalid}[status]; known {
		failure.Code = code
	}
	var lines []string
	for _, detail := range problem.Errors {
		field := strings.TrimPrefix(detail.Location[strings.LastIndex(detail.Location, ".")+1:], "body")
		lines = append(lines, strings.TrimPrefix(strings.TrimPrefix(field, "query")+": "+detail.Message, ": "))
	}
	if failure.Message = plain(strings.Join(lines, "\n        ")); len(lines) == 0 {
		failure.Message = plain(problem.Detail)
	}
	return failure
}

func fetch[T any](ctx context.Context, c client, what call) (value T, err error) {
	body, _, err := c.do(ctx, what)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

// fetchAll follows a list's pages until it has limit items.
func fetchAll[T any](ctx context.Context, c client, path string, limit int) ([]T, error) {
	all := []T{}
	for path != "" && len(all) < limit {
		body, next, err := c.do(ctx, call{path: path})
		var page []T
		if err == nil {
			err = json.Unmarshal(body, &page)
		}
		if err != nil {
			return nil, err
		}
		all, path = append(all, page...), next
	}
	return all[:min(len(all), limit)], nil
}

// persist repeats a call that is safe to repeat while it fails for a passing reason, for that many seconds.
func persist[T any](ctx context.Context, c client, what call, seconds int) (T, error) {
	for {
		value, err := fetch[T](ctx, c, what)
		if failure, ok := errors.AsType[*Failure](err); !ok || !failure.passing || seconds == 0 || !pause(ctx, time.Second) {
			return value, err
		}
		seconds--
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
