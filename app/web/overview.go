package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) overview(c echo.Context, a access.Actor) error {
	return s.showOverview(c, a, http.StatusOK, views.Overview{})
}

func (s *server) showOverview(c echo.Context, a access.Actor, status int, v views.Overview) (err error) {
	if v.Overview, err = s.portal.Overview(c.Request().Context(), a, numberIn(c, "days")); err != nil {
		return err
	}
	return render(c, status, views.OverviewPage(s.frame(c), v))
}

func (s *server) testTarget(c echo.Context, a access.Actor) error {
	switch err := s.portal.TestTarget(c.Request().Context(), a, c.Param("target"), s.gate.BaseURL); {
	case err == nil:
		return s.showOverview(c, a, http.StatusOK, views.Overview{Said: c.Param("target") + " has accepted the test."})
	case fault.Is(err, fault.KindConflict):
		return s.showOverview(c, a, http.StatusConflict, views.Overview{Said: err.Error(), Failed: true})
	default:
		return err
	}
}

func (s *server) resend(c echo.Context, a access.Actor) error {
	if err := s.portal.Resend(c.Request().Context(), a, c.Param("target")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/overview#targets")
}
