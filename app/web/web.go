// Package web serves the pages. Handlers translate between HTTP and package portal, which decides, and hand the result
// to a package under views. routes.go lists every route. Most other files hold one feature's handlers, and below them
// the functions that build its view models from stored rows.
package web

import (
	"log/slog"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/apiviews"
	"github.com/sutler-portal/sutler/views/page"
)

// Extension is how the demo adds its accounts. The zero Extension adds nothing.
type Extension struct {
	// Strip goes above every page.
	Strip func(page.Frame) templ.Component
	// SignIn is shown on the sign-in page. Its form posts to SignInPath, with next as a field.
	SignIn     func(next string) templ.Component
	SignInPath string
	// Identify returns the user whom that post stands for.
	Identify func(*http.Request) (access.User, error)
	// AllowHost, if set, limits the Host headers that are answered.
	AllowHost func(host string) bool
}

// server is what the handlers of every feature share: the portal, the session and the frame of a page.
type server struct {
	portal *portal.Portal
	guard  *httpguard.Guard
	log    *slog.Logger
	ext    Extension
}

// Handler serves the pages and their files.
func Handler(p *portal.Portal, g *httpguard.Guard, log *slog.Logger, ext Extension, reference apiviews.Reference) *echo.Echo {
	s := &server{portal: p, guard: g, log: log, ext: ext}
	e := echo.New()
	e.HTTPErrorHandler = s.showError
	e.Use(middleware.Recover(), middleware.BodyLimit("1M"), s.sameOrigin)
	s.addRoutes(e, reference)
	return e
}

// sameOrigin refuses posts from other sites, sign-in included, and a Host that the extension does not allow.
func (s *server) sameOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(s.guard.BaseURL) // For a proxy that rewrites Host. The URL was checked at the start.
	return func(c echo.Context) error {
		if s.ext.AllowHost != nil && !s.ext.AllowHost(c.Request().Host) {
			return fault.Forbidden("This server answers only at %s.", s.guard.BaseURL)
		}
		if origins.Check(c.Request()) != nil {
			return fault.Forbidden("This form was sent from another site, so it was ignored.")
		}
		return next(c)
	}
}

func cacheForGood(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		return next(c)
	}
}
