package cli

import (
	"bytes"
	"cmp"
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
	URL string `env:"SUTLER_URL" placeholder:"URL" help:"The portal's address. The API token is always read from SUTLER_TOKEN."`
}

type client struct {
	base, token string
	http        *http.Client
	// notes gets what a person should know beside the answer.
	notes io.Writer
}

func (c Connection) open(t Terminal) (client, error) {
	base := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(c.URL), "/"), api.Prefix)
	token := strings.TrimSpace(t.Token)
	if u, err := url.Parse(base); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return client{}, fail(ExitInvalid, "Set SUTLER_URL to the portal's address, such as https://sutler.example.com.")
	}
	if token == "" {
		return client{}, fail(ExitDenied, "Set SUTLER_TOKEN to an API token. You can make one at %s/tokens", base)
	}
	// A redirect would turn a post into a read, and usually leads to a proxy's sign-in page.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client{base, token, &http.Client{CheckRedirect: noRedirect}, t.Err}, nil
}

// call is one call of the API. body, unless nil, is sent as JSON.
type call struct {
	path string
	body any
	// key is the Idempotency-Key, or "".
	key string
}

// noBody is the body of a post that has nothing to say.
var noBody = struct{}{}

// itemPath is the path of an item of a list, by the ID that a person typed.
func itemPath(list, id string) string { return list + "/" + url.PathEscape(strings.TrimSpace(id)) }

// addressed is an argument that stands for a path in the API.
type addressed interface{ path() (string, error) }

// openAt checks an argument, and connects to the portal.
func (c Connection) openAt(t Terminal, argument addressed) (client, string, error) {
	path, err := argument.path()
	if err != nil {
		return client{}, "", err
	}
	portal, err := c.open(t)
	return portal, path, err
}

// ask connects to the portal, makes one call, and decodes its answer.
func ask[T any](ctx context.Context, t Terminal, conn Connection, what call) (value T, err error) {
	c, err := conn.open(t)
	if err != nil {
		return value, err
	}
	return fetch[T](ctx, c, what)
}

// perform makes one post whose answer has no body, and then says that it is done.
func (c Connection) perform(ctx context.Context, t Terminal, path string, body any, done string) error {
	portal, err := c.open(t)
	if err != nil {
		return err
	}
	if _, _, err := portal.do(ctx, call{path: path, body: body}); err != nil {
		return err
	}
	return t.say("%s", done)
}

// send makes a call. It returns only an answer of the API that is a success, whose body the caller has to close.
func (c client) send(ctx context.Context, what call) (*http.Response, error) {
	resp, err := c.roundTrip(ctx, what)
	if err != nil {
		return nil, err
	}
	succeeded := resp.StatusCode/100 == 2
	if succeeded && !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return resp, nil
	}
	body, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, noAnswer(err)
	}
	if succeeded {
		return nil, fail(ExitError, "%s answered with a web page. %s", c.base, checkURL)
	}
	return nil, c.refusal(resp.StatusCode, body)
}

func (c client) newRequest(ctx context.Context, what call) (*http.Request, error) {
	method := http.MethodGet
	var content []byte
	if what.body != nil {
		var err error
		method = http.MethodPost
		content, err = json.Marshal(what.body)
		if err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.base+api.Prefix+what.path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	if what.key != "" {
		req.Header.Set("Idempotency-Key", what.key)
	}
	return req, nil
}

// do returns the answer's body, and the path of the next page if there is one.
func (c client) do(ctx context.Context, what call) (body []byte, next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	resp, err := c.send(ctx, what)
	if err != nil {
		return nil, "", err
	}
	body, err = io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, "", noAnswer(err)
	}
	if match := nextPage.FindStringSubmatch(resp.Header.Get("Link")); match != nil {
		next = match[1]
	}
	return body, next, nil
}

// download copies an answer that may be long to out, as it arrives.
func (c client) download(ctx context.Context, path string, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	resp, err := c.send(ctx, call{path: path})
	if err != nil {
		return err
	}
	_, err = io.Copy(out, resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return fail(ExitError, "The download stopped before its end, so it is incomplete: %v.", err)
	}
	return nil
}

const checkURL = "Check that SUTLER_URL is the portal's address."

func noAnswer(err error) error {
	return &Failure{Code: ExitError, Message: "The portal did not answer: " + err.Error(), temporary: true}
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

func exitCodeOf(status int) int { return cmp.Or(exitCodes[status], ExitError) }

// refusal turns an answer other than 2xx into a *Failure.
func (c client) refusal(status int, body []byte) error {
	failure := &Failure{Code: ExitError, temporary: status >= http.StatusInternalServerError || status == http.StatusTooManyRequests}
	var problem huma.ErrorModel
	if json.Unmarshal(body, &problem) != nil || problem.Status != status {
		failure.Message = fmt.Sprintf("%s answered %d %s. %s", c.base, status, http.StatusText(status), checkURL)
		return failure
	}
	failure.Code = exitCodeOf(status)
	failure.Message = plain(problemText(problem))
	if status == http.StatusUnauthorized {
		failure.Message = "The portal did not accept the token in SUTLER_TOKEN." + nextLine + failure.Message
	}
	return failure
}

// nextLine starts another line of an error, under the first one's text.
const nextLine = "\n        "

// problemText has a line for each field that is wrong, or else the problem's own detail.
func problemText(problem huma.ErrorModel) string {
	if len(problem.Errors) == 0 {
		return problem.Detail
	}
	var lines []string
	for _, detail := range problem.Errors {
		lines = append(lines, problemLine(detail.Location, detail.Message))
	}
	return strings.Join(lines, nextLine)
}

// flagsByLocation has the flag that sets each of these fields of a call.
var flagsByLocation = map[string]string{
	"body.reason":     "--reason",
	"body.ticket":     "--ticket",
	"body.confirm":    "--confirm",
	"body.preset":     "--preset",
	"body.expires_at": "--until",
	"body.to_team":    "--to",
	"body.to_name":    "--as",
	"body.until":      "--until",
}

// problemLine puts a message behind the name by which the caller knows its field. A value keeps its whole path, as in network.cidr.
func problemLine(location, message string) string {
	field, inValues := strings.CutPrefix(location, "body.values.")
	if !inValues {
		_, field, _ = strings.Cut(location, ".")
	}
	return strings.TrimPrefix(cmp.Or(flagsByLocation[location], field)+": "+message, ": ")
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
