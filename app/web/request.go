package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
)

// stopPolling is the status by which htmx is told to stop asking.
const stopPolling = 286

func (s requestHandlers) request(c echo.Context, a access.Actor) error {
	return s.showRequest(c, a, http.StatusOK, requestviews.Refusal{})
}

func (s requestHandlers) showRequest(c echo.Context, a access.Actor, status int, refused requestviews.Refusal) error {
	v, err := s.readRequest(c, a, readingIn(c))
	if err != nil {
		return err
	}
	v.Refused = refused
	return render(c, status, requestviews.Page(s.frame(c), v))
}

// liveRequest answers the page's polling: with nothing while the request is as shown, and otherwise with its new body.
func (s requestHandlers) liveRequest(c echo.Context, a access.Actor) error {
	shown := int64(numberIn(c, "version"))
	r, err := s.portal.Requests.AwaitChange(c.Request().Context(), a, requestID(c), shown)
	if err != nil {
		return err
	}
	if c.QueryParam("version") == strconv.FormatInt(r.Version, 10) {
		return c.NoContent(http.StatusNoContent)
	}
	reading := readingIn(c)
	reading.Polling = true
	v, err := s.readRequest(c, a, reading)
	if err != nil {
		return err
	}
	if v.Replaces(request.Seen{Seal: c.QueryParam("seal"), Revision: numberIn(c, "revision")}) {
		c.Response().Header().Set("HX-Reswap", "none")
		return render(c, stopPolling, requestviews.PlanReplaced(v))
	}
	return render(c, http.StatusOK, requestviews.Body(s.frame(c), v))
}

// readingIn reads which part of the plan to show.
func readingIn(c echo.Context) requests.PageOptions {
	return requests.PageOptions{
		Verb:          plan.Verb(choiceIn(c, "verb")),
		Words:         c.QueryParam("q"),
		Page:          numberIn(c, "page"),
		UnrelatedPage: numberIn(c, "also"),
	}
}

func (s requestHandlers) readRequest(c echo.Context, a access.Actor, reading requests.PageOptions) (requestviews.Detail, error) {
	found, err := s.portal.Requests.RequestPage(c.Request().Context(), a, requestID(c), reading)
	if err != nil {
		return requestviews.Detail{}, err
	}
	v := requestView(found, reading)
	v.Place = inboxPlaceIn(c)
	return v, nil
}

func requestView(found requests.RequestPage, reading requests.PageOptions) requestviews.Detail {
	v := requestviews.Detail{
		RequestPage: found,
		Freeze:      freezeView(found.Freeze),
		Logs:        convert(found.Logs, logView),
		Reading:     reading,
	}
	if since := found.Since; since != nil {
		v.Since = &requestviews.Comparison{
			Baseline:    since.Baseline,
			Revision:    since.Revision,
			Seal:        since.Seal,
			Differs:     since.Differs,
			Rows:        since.Rows,
			Differences: since.Differences,
		}
	}
	return v
}
