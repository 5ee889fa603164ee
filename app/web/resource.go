package web

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/views"
)

func resourceID(c echo.Context) request.ResourceID {
	return request.ResourceID{Environment: c.Param("env"), Team: c.Param("team"), Kind: c.Param("kind"), Name: c.Param("name")}
}

func (s *server) teams(c echo.Context, a access.Actor) error {
	teams, err := s.portal.Teams(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	if teams.Total == 1 && c.QueryParam("q") == "" {
		return c.Redirect(http.StatusSeeOther, "/teams/"+teams.Items[0].Name)
	}
	return render(c, http.StatusOK, views.Teams(s.frame(c), teams))
}

func inTeam(c echo.Context) portal.Search {
	within := search(c)
	within.Team = c.Param("team")
	return within
}

func (s *server) team(c echo.Context, a access.Actor) error {
	team, err := s.portal.Team(c.Request().Context(), a, inTeam(c), numberIn(c, "page"))
	return s.list(c, a, err, func(f views.Frame, facets portal.Facets) templ.Component { return views.Team(f, facets, team) })
}

func (s *server) endpoints(c echo.Context, a access.Actor) error {
	file, err := s.portal.Endpoints(c.Request().Context(), a, inTeam(c), c.QueryParam("format"))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}

func (s *server) resource(c echo.Context, a access.Actor) error {
	return s.showResource(c, a, http.StatusOK, views.Refusal{})
}

func (s *server) showResource(c echo.Context, a access.Actor, status int, refused views.Refusal) error {
	detail, err := s.portal.Resource(c.Request().Context(), a, resourceID(c))
	if err != nil {
		return err
	}
	return render(c, status, views.Resource(s.frame(c), detail, refused))
}

func (s *server) sync(c echo.Context, a access.Actor) error {
	r, err := s.portal.Submit(c.Request().Context(), a, portal.Wish{
		Action: request.Sync, Resource: resourceID(c), Answers: catalog.Typed{}, Reason: "Apply what the platform repo holds.",
	})
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
}

func (s *server) deleteResource(c echo.Context, a access.Actor) error {
	r, err := s.portal.Submit(c.Request().Context(), a, portal.Wish{
		Action: request.Delete, Resource: resourceID(c), Answers: catalog.Typed{}, Reason: c.FormValue("reason"), Confirm: c.FormValue("confirm"),
	})
	switch {
	case fault.Is(err, fault.KindInvalid) || fault.Is(err, fault.KindConflict):
		return s.showResource(c, a, fault.From(err).Status(), views.Refusal{Verb: "delete", Message: problemsOf(err)[0].Message, Reason: c.FormValue("reason")})
	case err != nil:
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
}
