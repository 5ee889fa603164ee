package apptest

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"testing"
)

// Reply is the answer to an HTTP request.
type Reply struct {
	T      testing.TB
	Status int
	Header http.Header
	Body   string
}

// Send makes an HTTP request. headers are pairs of name and value.
func Send(t testing.TB, client *http.Client, method, target string, body io.Reader, headers ...string) Reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, target, body)
	Must(t, err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := client.Do(req)
	Must(t, err)
	text, err := io.ReadAll(resp.Body)
	Must(t, err)
	Must(t, resp.Body.Close())
	return Reply{t, resp.StatusCode, resp.Header, string(text)}
}

// Expect checks the status, and that the body says each of parts.
func (r Reply) Expect(status int, parts ...string) Reply {
	r.T.Helper()
	if r.Status != status {
		r.T.Fatalf("status %d, want %d:\n%s", r.Status, status, r.Body)
	}
	Contains(r.T, html.UnescapeString(r.Body), parts...)
	return r
}

// Decode parses a reply as JSON.
func Decode[T any](r Reply) (value T) {
	r.T.Helper()
	Must(r.T, json.Unmarshal([]byte(r.Body), &value))
	return value
}

// Find returns the first group of a pattern that the page must hold.
func (r Reply) Find(pattern string) string {
	r.T.Helper()
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(r.Body)
	if match == nil {
		r.T.Fatalf("%s is missing from:\n%s", pattern, r.Body)
	}
	return html.UnescapeString(match[1])
}

// All returns the first group of each match.
func (r Reply) All(pattern string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(r.Body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// Input returns the value of the page's input of that name.
func (r Reply) Input(name string) string {
	r.T.Helper()
	return r.Find(`name="` + name + `" value="([^"]*)"`)
}
