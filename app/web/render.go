package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/views/page"
)

// frame gathers what every page shows around its content.
func (s *server) frame(c echo.Context) page.Frame {
	f := page.Frame{Now: s.portal.Now(), Path: "/", BaseURL: s.guard.BaseURL, MR: s.portal.ForgeWord}
	if c.Request().Method == http.MethodGet {
		f.Path = pathOf(c)
	}
	if actor, ok := c.Get(actorKey).(access.Actor); ok {
		f.Actor, f.CSRF = &actor, s.csrfToken(c, actor.ID)
		if !fromHTMX(c) {
			f.Unread, _ = s.portal.Notices.Unread(c.Request().Context(), actor) // A page, and above all an error page, does without the count.
		}
	}
	if s.ext.Strip != nil {
		f.Strip = s.ext.Strip(f)
	}
	return f
}

// pathOf is the path and query of the page that was asked for, or whose live part polls.
func pathOf(c echo.Context) string {
	u := *c.Request().URL
	query := u.Query()
	query.Del(page.ShownParam)
	u.RawQuery = query.Encode() // In one spelling, so that the page and its polling make the same links.
	return u.RequestURI()
}

// render finishes the page before sending any of it, so that a failure is an error page and not half a page.
func render(c echo.Context, status int, content templ.Component) error {
	body := templ.GetBuffer()
	defer templ.ReleaseBuffer(body)
	if err := content.Render(c.Request().Context(), body); err != nil {
		return err
	}
	return c.HTMLBlob(status, body.Bytes())
}

// redirect answers with the page to go to next.
func redirect(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// showError answers any error that a handler returns with a page. It is the one place that logs those that are internal.
func (s *server) showError(err error, c echo.Context) {
	f := fault.From(err)
	status, message := f.Status(), f.Message
	if e, ok := errors.AsType[*echo.HTTPError](err); ok && e.Code < http.StatusInternalServerError {
		status, message = e.Code, "There is no page at this address."
		if status == http.StatusRequestEntityTooLarge {
			message = "A form may hold 1 MB at most. Go back and shorten it."
		}
	} else if f.Kind == fault.KindInternal && c.Request().Context().Err() == nil {
		s.log.ErrorContext(c.Request().Context(), "page failed", "route", c.Path(), "error", err)
	}
	if c.Response().Committed {
		return
	}
	content := page.Error(s.frame(c), status, message, page.LinksOf(err))
	if form, kept := c.Get(unsentKey).(page.Unsent); kept {
		content = page.UnsentForm(s.frame(c), status, message, form)
	}
	c.Response().Header().Set("Cache-Control", "no-store")
	_ = render(c, status, content) // There is nobody left to tell.
}

// correctable reports an error that the person can do something about, so that the form which led to it is shown again.
func correctable(err error) bool {
	return fault.Is(err, fault.KindInvalid) || fault.Is(err, fault.KindConflict)
}

// problemsOf returns at least one problem.
func problemsOf(err error) []fault.Problem {
	f := fault.From(err)
	if len(f.Problems) == 0 {
		return []fault.Problem{{Message: f.Message}}
	}
	return f.Problems
}

// messageOf puts all of an error's problems into one text.
func messageOf(err error) string {
	var messages []string
	for _, p := range problemsOf(err) {
		messages = append(messages, p.Message)
	}
	return strings.Join(messages, " ")
}
