package cli

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAProblemNamesItsFieldAsTheCallerWroteIt(t *testing.T) {
	for location, want := range map[string]string{
		"body.values.network.cidr": "network.cidr: No.",
		"body.values.reason":       "reason: No.",
		"body.reason":              "--reason: No.",
		"body.expires_at":          "--until: No.",
		"query.kind":               "kind: No.",
		"body":                     "No.",
	} {
		if got := problemLine(location, "No."); got != want {
			t.Errorf("%s gives %q, want %q", location, got, want)
		}
	}
}

// portalThat returns a client of a server that answers every call with handle.
func portalThat(t *testing.T, handle http.HandlerFunc) (client, Connection, Terminal) {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	conn, terminal := Connection{URL: server.URL}, Terminal{Out: io.Discard, Err: io.Discard, Token: "token"}
	c, err := conn.open(terminal)
	if err != nil {
		t.Fatal(err)
	}
	return c, conn, terminal
}

func TestADownloadThatBreaksOffIsAFailure(t *testing.T) {
	c, _, _ := portalThat(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
	})
	if err := c.download(t.Context(), "/audit", io.Discard); err == nil || !strings.Contains(err.Error(), "incomplete") {
		t.Errorf("got %v, want that the download is incomplete", err)
	}
}

func TestAWaitForARevertEndsWellWhenTheRequestIsCancelled(t *testing.T) {
	_, conn, terminal := portalThat(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = printJSON(w, api.Request{Phase: string(request.Cancelled)})
	})
	acting, waiting := Acting{Ref: Ref{Request: "req-a"}, Connection: conn}, Following{Wait: true}
	if err := (Revert{acting, waiting}).Run(t.Context(), terminal); err != nil {
		t.Errorf("the revert ended with %v", err)
	}
	if err := (ForgetInstead{acting, waiting}).Run(t.Context(), terminal); err != nil {
		t.Errorf("forget-instead ended with %v", err)
	}
	err := Retry{acting, waiting}.Run(t.Context(), terminal)
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Code != ExitNotDone {
		t.Errorf("the retry ended with %v, want that it is not done", err)
	}
}

func TestNeitherOfTwoLeasesNorOfTwoSchemasIsGuessed(t *testing.T) {
	_, err := onlyLease([]api.Lease{{ID: "req-a"}, {ID: "req-b"}})
	if err == nil || !strings.Contains(err.Error(), "--lease req-a") || !strings.Contains(err.Error(), "--lease req-b") {
		t.Errorf("got %v, want both leases to choose from", err)
	}
	offerings := []api.Offering{{Schema: []byte(`{"maximum":1}`)}, {Environment: "prod", Team: "alpha", Kind: "quota", Schema: []byte(`{}`)}}
	if err := printSchema(Terminal{Out: io.Discard}, offerings); err == nil || !strings.Contains(err.Error(), "prod/alpha/quota") {
		t.Errorf("got %v, want to be asked for the environment", err)
	}
}
