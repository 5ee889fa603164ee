package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) trials(c echo.Context, a access.Actor) error {
	list, err := s.portal.Trials(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Trials(s.frame(c), list))
}

func (s *server) trial(c echo.Context, a access.Actor) error {
	number, _ := strconv.Atoi(c.Param("number")) // There is no number 0.
	t, err := s.portal.Trial(c.Request().Context(), a, number)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Trial(s.frame(c), t, t.RootsPage(numberIn(c, "page"))))
}

func (s *server) releaseTrial(c echo.Context, a access.Actor) error {
	number, _ := strconv.Atoi(c.Param("number"))
	if err := s.portal.ReleaseTrial(c.Request().Context(), a, number, c.FormValue("commit")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.TrialPath(number))
}
