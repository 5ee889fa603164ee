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

// Connection says which portal to use, and as whom. The token is no flag, since others can read a command line.
type Connection struct {
	URL string `env:"SUTLER_URL" placeholder:"URL" help:"The portal. The token comes from SUTLER_TOKEN."`
}

type client struct {
	base, token string
	http        *http.Client
}

func (c Connection) open(t Terminal) (client, error) {
	base := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(c.URL), "/"), api.Prefix)
	token := strings.TrimSpace(t.Token)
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
	// key is the Idempotency-Key, or "".
	key string
}

// do returns the answer's body, and the path of the next page if there is one.
func (c client) do(ctx context.Context, what call) (body []byte, next string, err error) {
	method := http.MethodGet
	var content []byte
	if what.body != nil {
		method = http.MethodPost
		content, err = json.Marshal(what.body)
		if err != nil {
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
	if err != nil {
		return nil, "", noAnswer(err)
	}
	body, err = io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, "", noAnswer(err)
	}
	switch {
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

func noAnswer(err error) error {
	return &Failure{Code: ExitError, Message: "no answer from the portal: " + err.Error(), temporary: true}
}

// nextPage finds the next page in a Link header. Only the path is taken, so that the token goes to no other host than the
// one that was named.
var nextPage = regexp.MustCompile(`<[^>]*?` + api.Prefix + `(/[^>]*)>; rel="next"`)

// exitCodes has the statuses of the API that have an exit code other than ExitError.
var exitCodes = map[int]int{
	http.StatusUnauthorized:          ExitDenied,
	http.StatusForbidden:             ExitDenied,
	http.StatusNotFound:              ExitNotFound,
	http.StatusConflict:              ExitConflict,
	http.StatusRequestEntityTooLarge: ExitInvalid,
	http.StatusUnprocessableEntity:   ExitInvalid,
}

// refusal turns an answer other than 2xx into a *Failure.
func (c client) refusal(status int, body []byte) error {
	failure := &Failure{Code: ExitError, temporary: status >= http.StatusInternalServerError || status == http.StatusTooManyRequests}
	var problem huma.ErrorModel
	if json.Unmarshal(body, &problem) != nil || problem.Status != status {
		failure.Message = fmt.Sprintf("%s answered %d %s; check that SUTLER_URL is the portal's address",
			c.base, status, http.StatusText(status))
		return failure
	}
	if code, known := exitCodes[status]; known {
		failure.Code = code
	}
	failure.Message = plain(problemText(problem))
	return failure
}

// problemText has a line for each field that is wrong, or else the problem's own detail.
func problemText(problem huma.ErrorModel) string {
	if len(problem.Errors) == 0 {
		return problem.Detail
	}
	var lines []string
	for _, detail := range problem.Errors {
		field := detail.Location[strings.LastIndex(detail.Location, ".")+1:]
		field = strings.TrimPrefix(strings.TrimPrefix(field, "body"), "query")
		lines = append(lines, strings.TrimPrefix(field+": "+detail.Message, ": "))
	}
	return strings.Join(lines, "\n        ")
}

// fetch makes a call, and decodes its answer.
func fetch[T any](ctx context.Context, c client, what call) (value T, err error) {
	body, _, err := c.do(ctx, what)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(body, &value)
	return value, err
}

// fetchAll follows a list's pages until it has limit items.
func fetchAll[T any](ctx context.Context, c client, path string, limit int) ([]T, error) {
	all := []T{}
	for path != "" && len(all) < limit {
		body, next, err := c.do(ctx, call{path: path})
		if err != nil {
			return nil, err
		}
		var page []T
		if err := json.Unmarshal(body, &page); err != nil {
			return nil, err
		}
		all = append(all, page...)
		path = next
	}
	return all[:min(len(all), limit)], nil
}

// fetchRetrying is fetch for a call that is safe to repeat. After a temporary failure it tries again, once a second.
func fetchRetrying[T any](ctx context.Context, c client, what call, retries int) (T, error) {
	for ; ; retries-- {
		value, err := fetch[T](ctx, c, what)
		failure, ok := errors.AsType[*Failure](err)
		if !ok || !failure.temporary || retries == 0 {
			return value, err
		}
		if !pause(ctx, time.Second) {
			return value, err
		}
	}
}

// pause sleeps for d. It returns false at once if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
