package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) states(c echo.Context, a access.Actor) error {
	return s.showStates(c, a, http.StatusOK, admin.RestoreForm{}, nil)
}

// showStates lists the versions, with what was typed for a restore and why that was refused.
func (s resourceHandlers) showStates(c echo.Context, a access.Actor, status int, typed admin.RestoreForm, problems []fault.Problem) error {
	states, err := s.portal.Admin.States(c.Request().Context(), a, resourceID(c), stateVersion(c.QueryParam("after")))
	if err != nil {
		return err
	}
	v := statesView(states)
	v.Typed, v.Problems = typed, problems
	return render(c, status, resourceviews.StatesPage(s.frame(c), v))
}

func (s resourceHandlers) downloadState(c echo.Context, a access.Actor) error {
	file, err := s.portal.Admin.DownloadState(c.Request().Context(), a, resourceID(c), stateVersion(c.Param("version")))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Type", file.ContentType)
	c.Response().Header().Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	return file.Write(c.Response())
}

func (s resourceHandlers) restoreState(c echo.Context, a access.Actor) error {
	typed := admin.RestoreForm{
		Version: stateVersion(c.FormValue("version")),
		Latest:  stateVersion(c.FormValue("latest")),
		Confirm: c.FormValue("confirm"),
		Reason:  c.FormValue("reason"),
	}
	err := doOnce(s.server, c, a, func(ctx context.Context) error { return s.portal.Admin.RestoreState(ctx, a, resourceID(c), typed) })
	if correctable(err) {
		return s.showStates(c, a, fault.From(err).Status(), typed, problemsOf(err))
	}
	if err != nil {
		return err
	}
	return redirect(c, strings.TrimSuffix(c.Request().URL.EscapedPath(), "/restore"))
}

// stateVersion is 0, which no state has, for anything but a number.
func stateVersion(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}

func statesView(states admin.States) resourceviews.States {
	v := resourceviews.States{Resource: states.Resource, Latest: states.Latest, Next: states.Next, HasSecrets: states.HasSecrets}
	for _, version := range states.Versions {
		v.Versions = append(v.Versions, resourceviews.StateVersion{
			Version:      version.Version,
			Saved:        version.Saved,
			Bytes:        version.Bytes,
			Request:      version.Request,
			RestoredFrom: version.RestoredFrom,
		})
	}
	return v
}
