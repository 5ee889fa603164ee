package forgetest

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Line is the network between Sutler and a forge, which a test can cut, watch and meddle with. It
// cuts every page down to three items, so that short lists need paging.
type Line struct {
	URL   string
	proxy *httputil.ReverseProxy

	mu     sync.Mutex
	down   bool
	faults []*fault
	calls  []string
}

type fault struct {
	call  *regexp.Regexp
	times int
	serve http.HandlerFunc
}

func newLine(t testing.TB, to string) *Line {
	t.Helper()
	target, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	l := &Line{proxy: &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.URL.RawQuery = pageSize.ReplaceAllString(r.Out.URL.RawQuery, "$1=3")
	}}}
	l.proxy.ModifyResponse = func(resp *http.Response) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.calls = append(l.calls, resp.Request.Method+" "+resp.Request.URL.Path+" "+strconv.Itoa(resp.StatusCode))
		return nil
	}
	server := httptest.NewServer(l)
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

var pageSize = regexp.MustCompile(`\b(limit|per_page)=\d+`)

func (l *Line) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	serve := l.proxy.ServeHTTP
	if i := slices.IndexFunc(l.faults, func(f *fault) bool { return f.times > 0 && f.call.MatchString(r.Method+" "+r.URL.Path) }); l.down {
		serve = func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		}
	} else if i >= 0 {
		l.faults[i].times--
		serve = l.faults[i].serve
	}
	l.mu.Unlock()
	serve(w, r)
}

// The calls that tests meddle with, on any forge, as patterns over "METHOD /path".
const (
	Opening    = `POST .*/(pulls|merge_requests)$`
	Merging    = `(PUT|POST) .*/merge$`
	Commenting = `(POST|PUT|PATCH) .*/(comments|notes)(/\d+)?$`
	Pushing    = `POST .*/git-receive-pack$`
	Listing    = `GET .*/(pulls|merge_requests)$`
	AnyAPI     = `/api/`
)

// SetDown makes the forge answer nothing but 502, or ends that.
func (l *Line) SetDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = down
}

func (l *Line) add(call string, times int, serve http.HandlerFunc) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults = append(l.faults, &fault{regexp.MustCompile(call), times, serve})
}

// Lose lets the forge act on such calls, and hangs up instead of passing on its first success.
func (l *Line) Lose(call string) {
	l.add(call, 1, func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		l.proxy.ServeHTTP(answer, r)
		if answer.Code < http.StatusMultipleChoices {
			panic(http.ErrAbortHandler)
		}
		l.Lose(call)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

// Answer answers the next such calls in the forge's place. headers are pairs of name and value.
func (l *Line) Answer(call string, times, status int, message string, headers ...string) {
	l.add(call, times, func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		refuse(w, status, message)
	})
}

// Before runs do while the next such call is on its way.
func (l *Line) Before(call string, do func()) {
	l.add(call, 1, func(w http.ResponseWriter, r *http.Request) { do(); l.proxy.ServeHTTP(w, r) })
}

// Cut runs do in place of an answer to the next such call, which the forge has then acted on or not.
func (l *Line) Cut(call string, acted bool, do func()) {
	l.add(call, 1, func(_ http.ResponseWriter, r *http.Request) {
		if acted {
			l.proxy.ServeHTTP(httptest.NewRecorder(), r)
		}
		do()
		panic(http.ErrAbortHandler)
	})
}

// Mend ends all meddling, and reports whether every planned fault had happened.
func (l *Line) Mend() (spent bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	spent, l.faults = !slices.ContainsFunc(l.faults, func(f *fault) bool { return f.times > 0 }), nil
	return spent
}

// Calls returns "METHOD /path status" for each such call that has reached the forge.
func (l *Line) Calls(call string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	pattern := regexp.MustCompile(call)
	return slices.DeleteFunc(slices.Clone(l.calls), func(c string) bool { return !pattern.MatchString(c[:len(c)-len(" 200")]) })
}
