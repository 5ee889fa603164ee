package httpguard_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
)

func open(t *testing.T, s httpguard.Settings) *httpguard.Guard {
	t.Helper()
	g, err := httpguard.New(s, "https://sutler.example.com")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func from(t *testing.T, peer, forwarded string) *http.Request {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	r.RemoteAddr = peer + ":4000"
	r.Header.Set("X-Forwarded-For", forwarded)
	return r
}

func TestOnlyATrustedProxyCanNameTheCaller(t *testing.T) {
	for _, tt := range []struct{ trusted, peer, forwarded, want string }{
		{"", "127.0.0.1", "192.0.2.1", "127.0.0.1"},
		{"", "10.0.0.1", "192.0.2.1", "10.0.0.1"},
		{"10.0.0.1", "10.0.0.2", "192.0.2.1", "10.0.0.2"},
		{"10.0.0.1", "10.0.0.1", "192.0.2.66, 10.7.7.7", "10.7.7.7"},
		{" ::1; 10.0.0.0/24 ,", "[::1]", "192.0.2.66, 192.0.2.1, 10.0.0.9", "192.0.2.1"},
		{"10.0.0.1", "10.0.0.1", "=no address", "10.0.0.1"},
	} {
		if got := open(t, httpguard.Settings{TrustedProxies: tt.trusted}).Address(from(t, tt.peer, tt.forwarded)); got != tt.want {
			t.Errorf("%+v gives %s", tt, got)
		}
	}
	if _, err := httpguard.New(httpguard.Settings{TrustedProxies: "proxy.internal"}, ""); err == nil || !strings.Contains(err.Error(), "proxy.internal") {
		t.Errorf("a host name gives %v", err)
	}
}

func TestAnAddressOrAnIPv6NetworkHasItsOwnAllowance(t *testing.T) {
	g := open(t, httpguard.Settings{RateAnonymous: 1})
	for i, step := range []struct {
		peer    string
		refused bool
	}{{"192.0.2.1", false}, {"192.0.2.1", true}, {"192.0.2.2", false}, {"[2001:db8::1]", false}, {"[2001:db8::2]", true}, {"[2001:db8:1::1]", false}} {
		w := httptest.NewRecorder()
		err := g.AdmitAnonymous(w, from(t, step.peer, ""))
		if fault.Is(err, fault.KindTooMany) != step.refused || step.refused && w.Header().Get("Retry-After") != "60" {
			t.Errorf("step %d gives %v with %v", i, err, w.Header())
		}
		if err := g.Admit(w, from(t, step.peer, ""), "user"); err != nil {
			t.Errorf("a limit of 0 refuses: %v", err)
		}
	}
}

func TestADownloadThatFailsHalfwayDoesNotLookWhole(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		httpguard.SendFile(w, "log.csv", "text/csv", func(w io.Writer) error {
			_, err := io.WriteString(w, strings.Repeat("row\n", 10_000))
			return errors.Join(err, errors.New("the database went away"))
		}, slog.New(slog.DiscardHandler))
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	reply, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	if _, err := io.ReadAll(reply.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading it gives %v", err)
	}
}

func TestNothingIsDecidedBeforeTheBodyHasArrived(t *testing.T) {
	body, rest := io.Pipe()
	var sent atomic.Bool
	go func() {
		_, _ = io.WriteString(rest, "first")
		sent.Store(true)
		_ = rest.Close()
	}()
	open(t, httpguard.Settings{}).Protect(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		whole := sent.Load()
		if got, err := io.ReadAll(r.Body); !whole || string(got) != "first" {
			t.Errorf("whole: %t, with %q, %v", whole, got, err)
		}
	})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", body))
}
