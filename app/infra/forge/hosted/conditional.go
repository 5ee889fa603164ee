package hosted

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// conditional is the transport that sends If-None-Match where it has an earlier answer, since GitHub does not count a 304 against
// the hourly limit. Unlike an HTTP cache it asks every time: max-age would hide a merge.
type conditional struct {
	next    http.RoundTripper
	answers *lru.Cache[string, answer]
}

type answer struct {
	header http.Header
	body   []byte
}

func newConditional(next http.RoundTripper) conditional {
	answers, _ := lru.New[string, answer](1024) // It fails only for a size under 1.
	return conditional{next, answers}
}

func (c conditional) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		return c.next.RoundTrip(req)
	}
	earlier, cached := c.answers.Get(req.URL.String())
	if cached {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", earlier.header.Get("ETag"))
	}
	resp, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if cached && resp.StatusCode == http.StatusNotModified {
		return earlier.replay(resp)
	}
	if resp.StatusCode == http.StatusOK && resp.Header.Get("ETag") != "" {
		return c.remember(req, resp)
	}
	return resp, nil
}

// replay turns a 304 into the earlier answer, with the newer headers.
func (a answer) replay(resp *http.Response) (*http.Response, error) {
	if err := resp.Body.Close(); err != nil {
		return nil, err
	}
	header := a.header.Clone()
	maps.Copy(header, resp.Header)
	resp.StatusCode = http.StatusOK
	resp.Header = header
	resp.ContentLength = int64(len(a.body))
	resp.Body = io.NopCloser(bytes.NewReader(a.body))
	return resp, nil
}

// remember keeps an answer for the next request to its URL.
func (c conditional) remember(req *http.Request, resp *http.Response) (*http.Response, error) {
	body, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, err
	}
	fresh := answer{header: resp.Header.Clone(), body: body}
	if !isFullLastPage(req, fresh) {
		c.answers.Add(req.URL.String(), fresh)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// isFullLastPage reports whether a is the last page of a list, and full. Its ETag would stay as it is when a next page appears.
func isFullLastPage(req *http.Request, a answer) bool {
	size := req.URL.Query().Get("per_page")
	hasNext := strings.Contains(a.header.Get("Link"), `rel="next"`)
	if size == "" || hasNext {
		return false
	}
	var items []struct{}
	if json.Unmarshal(a.body, &items) != nil {
		return false
	}
	return strconv.Itoa(len(items)) == size
}
