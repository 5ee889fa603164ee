package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views/adminviews"
)

func (s adminHandlers) people(c echo.Context, a access.Actor) error {
	people, err := s.portal.Identity.People(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	accounts, err := s.portal.Identity.ServiceAccounts(c.Request().Context(), a, c.QueryParam("q"), 1)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, adminviews.PeoplePage(s.frame(c), people, accounts))
}

func (s adminHandlers) revokeAccess(c echo.Context, a access.Actor) error {
	err := doOnce(s.server, c, a, func(ctx context.Context) error { return s.portal.Identity.RevokeAccess(ctx, a, c.Param("user")) })
	if err != nil {
		return err
	}
	return redirect(c, "/people?q="+c.Param("user"))
}
