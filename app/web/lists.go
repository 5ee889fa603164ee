package web

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

func search(c echo.Context) portal.Search {
	return portal.Search{Text: c.QueryParam("q"), Environment: c.QueryParam("environment"), Team: c.QueryParam("team"), Kind: c.QueryParam("kind")}
}

// numberIn is 0 for anything but a number, which a list takes for its first page.
func numberIn(c echo.Context, name string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(c.QueryParam(name)))
	return n
}

func choiceIn(c echo.Context, name string) string { return request.CleanName(c.QueryParam(name)) }

func (s *server) home(c echo.Context, a access.Actor) error {
	if !a.HasRole() {
		return s.profile(c, a) // It says why, and whom to ask.
	}
	home, err := s.portal.Home(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Home(s.frame(c), home))
}

// list shows a list, unless err says that it could not be read, with what it can be narrowed by.
func (s *server) list(c echo.Context, a access.Actor, err error, page func(views.Frame, portal.Facets) templ.Component) error {
	facets, facetsErr := s.portal.Facets(a)
	if err := cmp.Or(err, facetsErr); err != nil {
		return err
	}
	return render(c, http.StatusOK, page(s.frame(c), facets))
}

func (s *server) requests(c echo.Context, a access.Actor) error {
	page, err := s.portal.Requests(c.Request().Context(), a, portal.Listing{
		Search: search(c), Phase: c.QueryParam("phase"), Mine: choiceIn(c, "mine") == "true", After: request.ID(c.QueryParam("after")), Limit: portal.PageSize,
	})
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Requests(f, facets, page) })
}

func (s *server) resources(c echo.Context, a access.Actor) error {
	page, err := s.portal.Resources(c.Request().Context(), a, search(c), numberIn(c, "page"))
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Resources(f, facets, page) })
}

func (s *server) inbox(c echo.Context, a access.Actor) error {
	query := portal.InboxQuery{Search: search(c), Tray: portal.Tray(choiceIn(c, "show")), ByAge: choiceIn(c, "sort") == "age", Page: numberIn(c, "page")}
	if query.Tray != portal.Others && query.Tray != portal.Stuck {
		query.Tray = portal.Yours
	}
	inbox, err := s.portal.Inbox(c.Request().Context(), a, query)
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component {
		return views.Inbox(f, facets, query.Tray, inbox)
	})
}
