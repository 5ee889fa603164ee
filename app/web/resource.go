package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/views"
)

func resourceID(c echo.Context) request.ResourceID {
	return request.ResourceID{Environment: c.Param("env"), Team: c.Param("team"), Kind: c.Param("kind"), Name: c.Param("name")}
}

func (s *server) teams(c echo.Context, a access.Actor) error {
	teams, err := s.portal.Teams(c.Request().Context(), a)
	if err != nil {
		return err
	}
	if len(teams) == 1 {
		return c.Redirect(http.StatusSeeOther, "/teams/"+teams[0].Name)
	}
	return render(c, http.StatusOK, views.Teams(s.frame(c), teams))
}

func (s *server) team(c echo.Context, a access.Actor) error {
	team, err := s.portal.Team(c.Request().Context(), a, c.Param("team"))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Team(s.frame(c), team))
}

func (s *server) resource(c echo.Context, a access.Actor) error {
	detail, err := s.portal.Resource(c.Request().Context(), a, resourceID(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Resource(s.frame(c), detail, s.gate.BaseURL+"/api/v1"+views.ResourcePath(detail.ID)+"/outputs"))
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
