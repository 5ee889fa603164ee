package server

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/app/web/webhook"
	"github.com/sutler-portal/sutler/views/paths"
)

// Routes returns everything that the public listener serves, and each route as "METHOD /path". hook may be nil.
func Routes(
	p *portal.Portal, g *httpguard.Guard, ext web.Extension, hook *webhook.Receiver, probes *Probes, log *slog.Logger,
) (http.Handler, []string) {
	calls, reference := api.Handler(p, g, log)
	pages := web.Handler(p, g, log, ext, reference)
	mux, routers := http.NewServeMux(), map[string]*echo.Echo{"/": pages, "/api/": calls, paths.APIReference: pages}
	for _, router := range []*echo.Echo{pages, calls} {
		router.Pre(caughtUp(p))
	}
	for _, path := range probePaths {
		routers[path] = probes.router()
	}
	if hook != nil {
		routers[webhook.Path] = hook.Handler(g)
	} else {
		mux.Handle(webhook.Path, http.NotFoundHandler())
	}
	var routes []string
	for pattern, router := range routers {
		mux.Handle(pattern, router)
		for _, route := range router.Routes() {
			routes = append(routes, route.Method+" "+route.Path)
		}
	}
	slices.Sort(routes)
	return g.Protect(mux), slices.Compact(routes)
}

// caughtUp has every replica answer from a main that is no older than what another has shown.
func caughtUp(p *portal.Portal) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if r := c.Request(); p.CatchUp != nil && !strings.HasPrefix(r.URL.Path, "/static/") {
				p.CatchUp(r.Context())
			}
			return next(c)
		}
	}
}
