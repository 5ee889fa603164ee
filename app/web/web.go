// Package web serves the pages. Handlers translate between HTTP and package portal, which decides.
package web

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/httpguard"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/static"
	"github.com/sutler-portal/sutler/views"
)

// Extension is how the demo adds its accounts. The zero Extension adds nothing.
type Extension struct {
	// Strip goes above every page.
	Strip func(views.Frame) templ.Component
	// SignIn is shown on the sign-in page. Its form posts to SignInPath, with next as a field.
	SignIn     func(next string) templ.Component
	SignInPath string
	// Identify returns the user whom that post stands for.
	Identify func(*http.Request) (access.User, error)
	// AllowHost, if set, limits the Host headers that are answered.
	AllowHost func(host string) bool
}

type server struct {
	portal *portal.Portal
	gate   *httpguard.Guard
	log    *slog.Logger
	ext    Extension
}

// Handler serves the pages and their files.
func Handler(p *portal.Portal, g *httpguard.Guard, log *slog.Logger, ext Extension, reference views.Reference) *echo.Echo {
	s := &server{portal: p, gate: g, log: log, ext: ext}
	e := echo.New()
	e.HTTPErrorHandler = s.fail
	e.Use(middleware.Recover(), middleware.BodyLimit("1M"), s.guard)
	e.GET("/static/*", echo.StaticDirectoryHandler(static.FS, false), cacheForGood)
	s.signInRoutes(e)
	e.GET(views.ReferencePath, s.open(func(c echo.Context) error {
		return render(c, http.StatusOK, views.ReferencePage(s.frame(c), reference))
	}))

	get := func(path string, h handler) { e.GET(path, s.signedIn(h)) }
	post := func(path string, h handler) { e.POST(path, s.signedIn(h)) }
	form := func(path string, open formOpener) { get(path, s.showForm(open)); post(path, s.postForm(open)) }
	const resource = "/resources/:env/:team/:kind/:name"
	get("/", s.home)
	form("/new/:kind", s.openNew)
	form("/import/:kind", s.openImport)
	get("/inbox", s.inbox)
	get("/requests", s.requests)
	get("/requests/:id", s.request)
	get("/requests/:id/live", s.liveRequest)
	get("/requests/:id/runs/:run", s.wholeLog)
	get("/requests/:id/runs/:run/log", s.liveLog)
	form("/requests/:id/amend", s.openAmendment)
	for verb, decide := range s.decisions() {
		post("/requests/:id/"+verb, s.decide(verb, decide))
	}
	get("/merge-requests/:number", s.mergeRequest)
	get("/hand-written", s.trials)
	get("/hand-written/:number", s.trial)
	post("/hand-written/:number/release", s.releaseTrial)
	get("/teams", s.teams)
	get("/teams/:team", s.team)
	get("/teams/:team/endpoints", s.endpoints)
	get("/resources", s.resources)
	get(resource, s.resource)
	form(resource+"/change", s.openChange)
	post(resource+"/sync", s.sync)
	form(resource+"/promote", s.openPromotion)
	form(resource+"/roll-back/:id", s.openRollBack)
	form(resource+"/keep", s.openKeeping)
	get(resource+"/history", s.history)
	post(resource+"/refresh", s.refresh)
	post(resource+"/delete", s.end(request.Delete))
	post(resource+"/forget", s.end(request.Forget))
	get(resource+"/state", s.states)
	get(resource+"/state/:version", s.downloadState)
	post(resource+"/state/restore", s.restoreState)
	post(resource+"/leases/:lease/extend", s.extend)
	get("/ledger", s.ledger)
	get("/attention", s.attention)
	post("/attention/sync", s.syncAll)
	get("/operations", s.operations)
	post("/freezes", s.freeze)
	post("/freezes/:freeze/lift", s.thaw)
	post(resource+"/release", s.release)
	get("/unclaimed", s.unclaimed)
	post("/unclaimed/claim", s.claim)
	post("/unclaimed/recover", s.recoverOwners)
	get("/notifications", s.notifications)
	post("/notifications/read", s.markRead)
	post("/notifications/mail", s.switchMail)
	get("/overview", s.overview)
	post("/targets/:target/test", s.testTarget)
	post("/targets/:target/resend", s.resend)
	get("/profile", s.profile)
	get("/tokens", s.tokens)
	post("/tokens", s.makeToken)
	post("/tokens/:token/revoke", s.revokeToken)
	get("/people", s.people)
	post("/people/:user/revoke", s.revokeAccess)
	get("/audit", s.auditLog)
	get("/audit/export", s.exportAudit)
	return e
}

// guard refuses posts from other sites, sign-in included.
func (s *server) guard(next echo.HandlerFunc) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(s.gate.BaseURL) // For a proxy that rewrites Host. The URL was checked at the start.
	return func(c echo.Context) error {
		if s.ext.AllowHost != nil && !s.ext.AllowHost(c.Request().Host) {
			return fault.Forbidden("This server answers only at %s.", s.gate.BaseURL)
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

func (s *server) frame(c echo.Context) views.Frame {
	f := views.Frame{Now: s.portal.Now(), Path: "/", BaseURL: s.gate.BaseURL}
	if c.Request().Method == http.MethodGet {
		f.Path = c.Request().URL.RequestURI()
	}
	if actor, ok := c.Get(actorKey).(access.Actor); ok {
		f.Actor, f.CSRF = &actor, s.csrfToken(c, actor.ID)
		if c.Request().Header.Get("HX-Request") == "" {
			f.Unread, _ = s.portal.Unread(c.Request().Context(), actor) // A page, and above all an error page, does without the count.
		}
	}
	f.Unsent, _ = c.Get(unsentKey).(bool)
	if s.ext.Strip != nil {
		f.Strip = s.ext.Strip(f)
	}
	return f
}

// render finishes the page before sending any of it, so that a failure is an error page and not half a page.
func render(c echo.Context, status int, page templ.Component) error {
	body := templ.GetBuffer()
	defer templ.ReleaseBuffer(body)
	if err := page.Render(c.Request().Context(), body); err != nil {
		return err
	}
	return c.HTMLBlob(status, body.Bytes())
}

func (s *server) fail(err error, c echo.Context) {
	f := fault.From(err)
	status, message := f.Status(), f.Message
	if e, ok := errors.AsType[*echo.HTTPError](err); ok && e.Code < http.StatusInternalServerError {
		status, message = e.Code, "There is no page like that here."
		if status == http.StatusRequestEntityTooLarge {
			message = "A form may hold 1 MB at most. Go back and shorten it."
		}
	} else if f.Kind == fault.KindInternal && c.Request().Context().Err() == nil {
		s.log.ErrorContext(c.Request().Context(), "page failed", "route", c.Path(), "error", err)
	}
	if !c.Response().Committed {
		c.Response().Header().Set("Cache-Control", "no-store")
		_ = render(c, status, views.Error(s.frame(c), status, message)) // There is nobody left to tell.
	}
}
