package web

import (
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views/page"
)

// renderLive answers a page that has a live part, and that part's polling. whole puts the part into its page.
func renderLive(c echo.Context, f page.Frame, id string, content templ.Component, whole func(live templ.Component) templ.Component) error {
	live, err := page.NewLive(c.Request().Context(), f, id, content)
	if err != nil {
		return err
	}
	switch {
	case !polling(c):
		return render(c, http.StatusOK, whole(live.Part()))
	case c.QueryParam(page.ShownParam) == live.Digest:
		return c.NoContent(http.StatusNoContent)
	}
	return render(c, http.StatusOK, live.Part())
}

// polling reports that a live part asks for news.
func polling(c echo.Context) bool { return fromHTMX(c) && c.QueryParams().Has(page.ShownParam) }

// bell answers the bell's polling: with nothing while its count is right.
func (s *server) bell(c echo.Context, a access.Actor) error {
	unread, err := s.portal.Notices.Unread(c.Request().Context(), a)
	if err != nil {
		return err
	}
	if c.QueryParam(page.ShownParam) == strconv.Itoa(unread) {
		return c.NoContent(http.StatusNoContent)
	}
	return render(c, http.StatusOK, page.Bell(page.Frame{Unread: unread}))
}
