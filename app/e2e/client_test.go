package e2e

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

// The demo's accounts.
const (
	alpha     = "alpha-engineer"
	beta      = "beta-engineer"
	reviewer1 = "reviewer-1"
	reviewer2 = "reviewer-2"
	admin     = "admin"
)

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

func send(t testing.TB, client *http.Client, method, target string, body io.Reader, headers ...string) reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, target, body)
	must(t, err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := client.Do(req)
	must(t, err)
	text, err := io.ReadAll(resp.Body)
	must(t, err)
	must(t, resp.Body.Close())
	return reply{t, resp.StatusCode, resp.Header, string(text)}
}

// expect checks the status, and that the body says each of parts.
func (r reply) expect(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d:\n%s", r.status, status, r.body)
	}
	contains(r.t, html.UnescapeString(r.body), parts...)
	return r
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

// call uses the API. body is sent as JSON unless it is nil.
func (s *server) call(who, method, path string, body any, headers ...string) reply {
	s.t.Helper()
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		must(s.t, err)
	}
	headers = append(headers, "Authorization", "Bearer "+s.Tokens[who], "Content-Type", "application/json")
	return send(s.t, http.DefaultClient, method, s.URL+"/api/v1"+path, bytes.NewReader(text), headers...)
}

func (s *server) values(text string) (values map[string]json.RawMessage) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(text), &values))
	return values
}

// wish builds a submission for ENV/TEAM/KIND/NAME.
func (s *server) wish(action, resource, values string) api.Submission {
	part := strings.Split(resource, "/")
	return api.Submission{Action: action, Environment: part[0], Team: part[1], Kind: part[2], Name: part[3], Values: s.values(values), Reason: "For a test"}
}

func (s *server) submit(who string, wish api.Submission) api.Request {
	s.t.Helper()
	return decode[api.Request](s.call(who, "POST", "/requests", wish).expect(201))
}

// inReview submits a creation and returns it once it can be approved.
func (s *server) inReview(resource, values string) api.Request {
	s.t.Helper()
	return s.await(s.submit(alpha, s.wish("create", resource, values)), "in_review")
}

func (s *server) get(r api.Request) api.Request {
	s.t.Helper()
	return decode[api.Request](s.call(admin, "GET", "/requests/"+r.ID, nil).expect(200))
}

// await waits until Sutler has done what it can, and checks where that leaves the request.
func (s *server) await(r api.Request, phase string) api.Request {
	s.t.Helper()
	eventually(s.t, r.Name+" is "+phase, func() bool {
		r = s.get(r)
		return !slices.Contains([]string{"planning", "approved", "applying"}, r.Phase) || strings.Contains(r.WaitingFor, "press Apply")
	})
	if r.Phase != phase {
		s.t.Fatalf("%s is %s, want %s: %s\n%s", r.Name, r.Phase, phase, r.WaitingFor, s.signIn(admin).text("/requests/"+r.ID))
	}
	return r
}

// awaitNotice waits for Sutler to notice something that happened outside it.
func (s *server) awaitNotice(r api.Request, phase string) api.Request {
	s.t.Helper()
	eventually(s.t, r.Name+" leaves "+r.Phase, func() bool { return s.get(r).Phase != r.Phase })
	return s.await(r, phase)
}

func (s *server) decide(who, verb string, r api.Request, body any) reply {
	s.t.Helper()
	return s.call(who, "POST", "/requests/"+r.ID+"/"+verb, body)
}

// approve approves the seal that r has, which may be out of date.
func (s *server) approve(who string, r api.Request) reply {
	s.t.Helper()
	return s.decide(who, "approve", r, api.Consent{Seal: r.Seal})
}

func (s *server) amend(who string, r api.Request, values string) reply {
	s.t.Helper()
	return s.decide(who, "amend", r, api.Amendment{Values: s.values(values)})
}

// land approves a request in dev, and checks how it ends.
func (s *server) land(r api.Request, phase string) api.Request {
	s.t.Helper()
	s.decide(reviewer2, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).expect(200)
	return s.await(r, phase)
}

// landInProd takes a request through two approvals and Apply.
func (s *server) landInProd(r api.Request, phase string) {
	s.t.Helper()
	s.approve(reviewer1, r).expect(200)
	s.approve(reviewer2, r).expect(200)
	s.decide(reviewer2, "apply", r, api.Consent{Seal: r.Seal}).expect(200)
	s.await(r, phase)
}

// output returns one output: a string as it is, anything else as JSON.
func (s *server) output(resource, name string) string {
	s.t.Helper()
	raw := decode[map[string]json.RawMessage](s.call(admin, "GET", "/resources/"+resource+"/outputs", nil).expect(200))[name]
	text := string(raw)
	_ = json.Unmarshal(raw, &text)
	return text
}

// session is a browser without JavaScript.
type session struct {
	*server
	client *http.Client
	csrf   string
}

func (s *server) signedOut() *session {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	return &session{server: s, client: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (s *server) signIn(who string) *session {
	s.t.Helper()
	if s.idp == nil {
		return s.demoSignIn(who)
	}
	b := s.signedOut()
	b.page(b.leave("/auth/start", who)).expect(303)
	b.csrf = b.page("/").expect(200).input("csrf")
	return b
}

func (s *server) demoSignIn(who string) *session {
	s.t.Helper()
	b := s.signedOut()
	b.post("/demo/sign-in", url.Values{"account": {who}}).expect(303)
	b.csrf = b.page("/").expect(200).input("csrf")
	return b
}

func (b *session) page(path string) reply {
	b.t.Helper()
	return send(b.t, b.client, "GET", b.URL+path, nil)
}

func (b *session) post(path string, form url.Values, headers ...string) reply {
	b.t.Helper()
	body := form.Encode() + "&csrf=" + b.csrf
	return send(b.t, b.client, "POST", b.URL+path, strings.NewReader(body), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

var tags = regexp.MustCompile(`\s*(<[^>]*>\s*)+`)

// text returns a page's words.
func (b *session) text(path string) string {
	b.t.Helper()
	return html.UnescapeString(tags.ReplaceAllString(b.page(path).expect(200).body, " "))
}

// find returns the first group of a pattern that the page must hold.
func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("%s is missing from:\n%s", pattern, r.body)
	}
	return html.UnescapeString(match[1])
}

func (r reply) input(name string) string {
	r.t.Helper()
	return r.find(`name="` + name + `" value="([^"]*)"`)
}
