package web

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/views"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal"
)

func (s *server) operations(c echo.Context, a access.Actor) error {
	return s.showOperations(c, a, http.StatusOK, views.Operations{Typed: portal.FreezeWish{Covers: c.QueryParam("covers")}})
}

func (s *server) showOperations(c echo.Context, a access.Actor, status int, v views.Operations) (err error) {
	if v.Operations, err = s.portal.Operations(c.Request().Context(), a); err != nil {
		return err
	}
	return render(c, status, views.OperationsPage(s.frame(c), v))
}

func (s *server) freeze(c echo.Context, a access.Actor) error {
	wish := portal.FreezeWish{Covers: c.FormValue("covers"), Reason: c.FormValue("reason"), Until: c.FormValue("until")}
	switch _, err := s.portal.Freeze(c.Request().Context(), a, wish); {
	case mendable(err):
		return s.showOperations(c, a, fault.From(err).Status(), views.Operations{Typed: wish, Problems: problemsOf(err)})
	case err != nil:
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/operations")
}

func (s *server) thaw(c echo.Context, a access.Actor) error {
	if err := s.portal.Thaw(c.Request().Context(), a, c.Param("freeze")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/operations")
}

// version is 0, which no state has, for anything but a number.
func version(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}

func (s *server) states(c echo.Context, a access.Actor) error {
	return s.showStates(c, a, http.StatusOK, views.States{})
}

func (s *server) showStates(c echo.Context, a access.Actor, status int, v views.States) (err error) {
	if v.States, err = s.portal.States(c.Request().Context(), a, resourceID(c), version(c.QueryParam("after"))); err != nil {
		return err
	}
	return render(c, status, views.StatesPage(s.frame(c), v))
}

func (s *server) downloadState(c echo.Context, a access.Actor) error {
	file, err := s.portal.DownloadState(c.Request().Context(), a, resourceID(c), version(c.Param("version")))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Type", file.ContentType)
	c.Response().Header().Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	return file.Write(c.Response())
}

func (s *server) restoreState(c echo.Context, a access.Actor) error {
	wish := portal.Restoring{Version: version(c.FormValue("version")), Latest: version(c.FormValue("latest")), Confirm: c.FormValue("confirm"), Reason: c.FormValue("reason")}
	switch err := s.portal.RestoreState(c.Request().Context(), a, resourceID(c), wish); {
	case mendable(err):
		return s.showStates(c, a, fault.From(err).Status(), views.States{Typed: wish, Refusal: messageOf(err)})
	case err != nil:
		return err
	}
	return c.Redirect(http.StatusSeeOther, strings.TrimSuffix(c.Request().URL.EscapedPath(), "/restore"))
}
