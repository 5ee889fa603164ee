package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) ledger(c echo.Context, a access.Actor) error {
	ledger, err := s.portal.Ledger(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Ledger(s.frame(c), ledger))
}

func (s *server) extend(c echo.Context, a access.Actor) error {
	r, err := s.portal.Extend(c.Request().Context(), a, resourceID(c), request.ID(c.Param("lease")), "")
	switch {
	case mendable(err):
		return s.showResource(c, a, fault.From(err).Status(), views.Refusal{Message: messageOf(err)})
	case err != nil:
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
}
