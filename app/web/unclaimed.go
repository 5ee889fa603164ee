package web

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) unclaimed(c echo.Context, a access.Actor) error {
	list, err := s.portal.Unclaimed(c.Request().Context(), a, search(c), numberIn(c, "page"))
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Unclaimed(f, facets, list) })
}

// searched is what narrowed the list that a form was sent from.
func searched(c echo.Context) portal.Search {
	return portal.Search{Text: c.FormValue("list_q"), Environment: c.FormValue("list_environment"), Kind: c.FormValue("list_kind")}
}

func backToUnclaimed(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	s := searched(c)
	return c.Redirect(http.StatusSeeOther, "/unclaimed?"+url.Values{"q": {s.Text}, "environment": {s.Environment}, "kind": {s.Kind}}.Encode())
}

func (s *server) claim(c echo.Context, a access.Actor) error {
	entry := portal.Entry{Environment: c.FormValue("environment"), Kind: c.FormValue("kind"), Key: c.FormValue("key")}
	_, err := s.portal.Claim(c.Request().Context(), a, entry, c.FormValue("team"))
	return backToUnclaimed(c, err)
}

func (s *server) recoverOwners(c echo.Context, a access.Actor) error {
	_, err := s.portal.Recover(c.Request().Context(), a, searched(c))
	return backToUnclaimed(c, err)
}

func (s *server) release(c echo.Context, a access.Actor) error {
	return backToUnclaimed(c, s.portal.Release(c.Request().Context(), a, resourceID(c)))
}
