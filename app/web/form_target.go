package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/views/formviews"
)

// chosenTarget reads a form's target. Someone who changes the team or the environment still sends the target that they chose for
// the earlier one. That is dropped if the new place lacks it, unless a submit would then go to a target that they have not seen.
func chosenTarget(c echo.Context, v formviews.Form) string {
	name, id := request.CleanName(c.FormValue("target")), v.Submission.Resource
	place := slices.IndexFunc(v.Places, func(p offers.Place) bool { return p.Team == id.Team && p.Environment.Name == id.Environment })
	if place < 0 {
		return name
	}
	options := v.Places[place].Environment.TargetsFor(id.Team, id.Kind)
	offered := slices.ContainsFunc(options, func(t *settings.Target) bool { return t.Name == name })
	submits := v.Posted && c.FormValue("intent") == "" && c.FormValue("move") == ""
	if offered || submits && len(options) > 0 {
		return name
	}
	return ""
}
