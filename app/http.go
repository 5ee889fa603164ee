package app

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/gate"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/app/webhook"
	"github.com/sutler-portal/sutler/views"
)

// Routes returns everything that the public listener serves, and each route as "METHOD /path". hook may be nil.
func Routes(p *portal.Portal, g *gate.Gate, ext web.Extension, hook *webhook.Receiver, log *slog.Logger) (http.Handler, []string) {
	health := probes(p, log)
	calls, reference := api.Handler(p, g, log)
	pages := web.Handler(p, g, log, ext, reference)
	mux, routers := http.NewServeMux(), map[string]*echo.Echo{"/": pages, "/api/": calls, views.ReferencePath: pages, "/healthz": health, "/readyz": health}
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

func probes(p *portal.Portal, log *slog.Logger) *echo.Echo {
	e := echo.New()
	methods := []string{http.MethodGet, http.MethodHead}
	e.Match(methods, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(methods, "/readyz", func(c echo.Context) error {
		ctx := c.Request().Context()
		_, err := p.Source.Main()
		if err := errors.Join(err, p.Store.Ping(ctx)); err != nil {
			log.ErrorContext(ctx, "not ready", "error", err)
			return c.String(http.StatusServiceUnavailable, "not ready\n")
		}
		return c.String(http.StatusOK, "ok\n")
	})
	return e
}
