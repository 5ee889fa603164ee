package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) profile(c echo.Context, a access.Actor) error {
	profile, err := s.portal.Profile(c.Request().Context(), a)
	if err != nil {
		return err
	}
	offer, err := s.portal.Offer(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Profile(s.frame(c), profile, offer.Contact))
}

func (s *server) people(c echo.Context, a access.Actor) error {
	people, err := s.portal.People(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.People(s.frame(c), people))
}

func (s *server) revokeAccess(c echo.Context, a access.Actor) error {
	if err := s.portal.RevokeAccess(c.Request().Context(), a, c.Param("user")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/people?q="+c.Param("user"))
}
