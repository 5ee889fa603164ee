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

// conditional asks "has it changed?" where it has an earlier answer, since GitHub does not count a
// 304 against the hourly limit. Unlike an HTTP cache it asks every time: max-age would hide a merge.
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
	key := req.URL.String()
	known, asked := c.answers.Get(key)
	if asked {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", known.header.Get("ETag"))
	}
	resp, err := c.next.RoundTrip(req)
	switch {
	case err != nil:
		return nil, err
	case asked && resp.StatusCode == http.StatusNotModified:
		header := known.header.Clone()
		maps.Copy(header, resp.Header)
		resp.StatusCode, resp.Header, resp.ContentLength = http.StatusOK, header, int64(len(known.body))
	case resp.StatusCode == http.StatusOK && resp.Header.Get("ETag") != "":
		known.header = resp.Header.Clone()
		if known.body, err = io.ReadAll(resp.Body); err == nil && !endsAtAPageBreak(req, known) {
			c.answers.Add(key, known)
		}
	default:
		return resp, nil
	}
	err = errors.Join(err, resp.Body.Close())
	if resp.Body = io.NopCloser(bytes.NewReader(known.body)); err != nil {
		return nil, err
	}
	return resp, nil
}

// endsAtAPageBreak is true of a full last page. Its ETag stays as it is when a next page appears.
func endsAtAPageBreak(req *http.Request, a answer) bool {
	var items []struct{}
	size := req.URL.Query().Get("per_page")
	return size != "" && !strings.Contains(a.header.Get("Link"), `rel="next"`) && json.Unmarshal(a.body, &items) == nil && strconv.Itoa(len(items)) == size
}
