package app

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
)

func (in *installation) routes(p *portal.Portal, baseURL string, ext web.Extension) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", web.Handler(p, baseURL, in.log, ext))
	mux.Handle("/api/", api.Handler(p, baseURL, in.log))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		_, err := p.Source.Main()
		if err := errors.Join(err, in.store.Ping(r.Context())); err != nil {
			in.log.ErrorContext(r.Context(), "not ready", "error", err)
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	return mux
}
