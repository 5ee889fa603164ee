package hosted_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

func TestAFullLastPageIsAskedForAgainBecauseItsETagHidesANextOne(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"same"`)
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("X-Call", r.Header.Get("X-Call"))
		_, _ = w.Write([]byte(`[{}, {}]`))
	}))
	defer server.Close()
	clients, err := hosted.NewClients(hosted.Settings{}, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ size, call, answeredBy string }{{"3", "1", "1"}, {"3", "2", "1"}, {"2", "3", "3"}, {"2", "4", "4"}} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"?per_page="+tt.size, nil)
		req.Header.Set("X-Call", tt.call)
		resp, err := clients.API.Do(req)
		if err != nil || resp.Body.Close() != nil || resp.Header.Get("X-Call") != tt.answeredBy {
			t.Errorf("%+v: %+v (%v)", tt, resp, err)
		}
	}
}
