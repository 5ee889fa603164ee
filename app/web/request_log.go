package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
)

// liveLog answers with the lines from a number on.
func (s requestHandlers) liveLog(c echo.Context, a access.Actor) error {
	log, err := s.portal.Requests.Log(c.Request().Context(), a, requestID(c), request.RunID(c.Param("run")), max(numberIn(c, "from"), 0))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, requestviews.LogLines(logView(log)))
}

func (s requestHandlers) wholeLog(c echo.Context, a access.Actor) error {
	log, err := s.portal.Requests.Log(c.Request().Context(), a, requestID(c), request.RunID(c.Param("run")), 0)
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, strings.Join(append(log.Lines, ""), "\n"))
}

var runTitles = map[store.RunPurpose]string{
	store.PlanRun:      "Plan",
	store.FinalPlanRun: "Final plan",
	store.ApplyRun:     "Apply",
	store.OutputsRun:   "Outputs",
}

func logView(log requests.Log) requestviews.Log {
	return requestviews.Log{
		Run:      log.ID,
		Request:  log.Request,
		Revision: log.Revision,
		Purpose:  string(log.Purpose),
		Title:    runTitles[log.Purpose],
		Result:   log.Result,
		Started:  log.Started,
		Ended:    log.Ended,
		First:    log.First,
		Next:     log.Next,
		Lines:    log.Lines,
	}
}
