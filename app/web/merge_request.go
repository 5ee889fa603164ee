package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/mergeviews"
	"github.com/sutler-portal/sutler/views/ui"
)

// mergeRequestNumber is 0, which no merge request has, for anything but a number.
func mergeRequestNumber(c echo.Context) int {
	number, _ := strconv.Atoi(c.Param("number"))
	return number
}

// mergeRequest shows a merge request of the embedded forge.
func (s mergeHandlers) mergeRequest(c echo.Context, a access.Actor) error {
	mr, err := s.portal.Requests.MergeRequest(c.Request().Context(), a, mergeRequestNumber(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, mergeviews.EmbeddedPage(s.frame(c), mergeRequestView(mr)))
}

var mergeStates = map[forge.State]mergeviews.State{
	forge.Open:   mergeviews.Open,
	forge.Merged: mergeviews.Merged,
	forge.Closed: mergeviews.Closed,
}

var checkStatuses = map[forge.CheckState]ui.Status{
	forge.Pending: {Tone: ui.Wait, Label: "Pending"},
	forge.Passed:  {Tone: ui.Good, Label: "Passed"},
	forge.Failed:  {Tone: ui.Bad, Label: "Not passed"},
}

func mergeRequestView(mr requests.MergeRequest) mergeviews.MergeRequest {
	v := mergeviews.MergeRequest{
		Number:      mr.Number,
		Title:       mr.Title,
		Branch:      mr.Branch,
		State:       mergeStates[mr.State],
		OpenedAt:    mr.OpenedAt,
		Head:        mr.Head,
		MergeCommit: mr.MergeCommit,
		Of:          mr.Of,
		Pruned:      mr.Pruned,
	}
	for _, file := range mr.Files {
		v.Files = append(v.Files, mergeviews.File{Path: file.Path, Before: file.Before, After: file.After})
	}
	for _, change := range mr.Report.Changes {
		v.Changes = append(v.Changes, plan.Change{Verb: plan.Verb(change.Verb), Address: change.Address})
	}
	for _, check := range mr.Report.Checks {
		v.Checks = append(v.Checks, mergeviews.Check{
			Name:        check.Name,
			Description: check.Description,
			Status:      checkStatuses[check.State],
			PassesPlan:  check.Name == forge.PlanCheck && check.State == forge.Passed,
		})
	}
	return v
}
