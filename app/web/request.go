package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

// stopPolling is the status by which htmx is told to stop asking.
const stopPolling = 286

func requestID(c echo.Context) request.ID { return request.ID(c.Param("id")) }

func (s *server) request(c echo.Context, a access.Actor) error {
	return s.showRequest(c, a, http.StatusOK, views.Refusal{})
}

func (s *server) readRequest(c echo.Context, a access.Actor, unwatched bool) (v views.Request, err error) {
	v.Reading = portal.Reading{Verb: plan.Verb(choiceIn(c, "verb")), Words: c.QueryParam("q"), Page: numberIn(c, "page"), AlsoPage: numberIn(c, "also"), Unwatched: unwatched}
	v.RequestPage, err = s.portal.RequestPage(c.Request().Context(), a, requestID(c), v.Reading)
	return v, err
}

func (s *server) showRequest(c echo.Context, a access.Actor, status int, refused views.Refusal) error {
	v, err := s.readRequest(c, a, false)
	if err != nil {
		return err
	}
	v.Refused = refused
	return render(c, status, views.RequestPage(s.frame(c), v))
}

func (s *server) liveRequest(c echo.Context, a access.Actor) error {
	shown := int64(numberIn(c, "version"))
	r, err := s.portal.News(c.Request().Context(), a, requestID(c), shown)
	if err != nil {
		return err
	}
	if c.QueryParam("version") == strconv.FormatInt(r.Version, 10) {
		return c.NoContent(http.StatusNoContent)
	}
	v, err := s.readRequest(c, a, true)
	if err != nil {
		return err
	}
	if v.Replaces(request.Seen{Seal: c.QueryParam("seal"), Revision: numberIn(c, "revision")}) {
		c.Response().Header().Set("HX-Reswap", "none")
		return render(c, stopPolling, views.PlanReplaced(r.ID))
	}
	return render(c, http.StatusOK, views.RequestBody(s.frame(c), v))
}

func (s *server) liveLog(c echo.Context, a access.Actor) error {
	log, err := s.portal.Log(c.Request().Context(), a, requestID(c), request.RunID(c.Param("run")), max(numberIn(c, "from"), 0))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.LogLines(log))
}

func (s *server) wholeLog(c echo.Context, a access.Actor) error {
	log, err := s.portal.Log(c.Request().Context(), a, requestID(c), request.RunID(c.Param("run")), 0)
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, strings.Join(append(log.Lines, ""), "\n"))
}

// decision carries out one button of the request's page.
type decision func(echo.Context, access.Actor) (request.Request, error)

func (s *server) decisions() map[string]decision {
	consent := func(do func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)) decision {
		return func(c echo.Context, a access.Actor) (request.Request, error) {
			return do(c.Request().Context(), a, requestID(c), request.Consent{Seal: c.FormValue("seal"), Confirm: c.FormValue("confirm")})
		}
	}
	reason := func(do portal.Decision) decision {
		return func(c echo.Context, a access.Actor) (request.Request, error) {
			revision, _ := strconv.Atoi(c.FormValue("revision")) // Anything else names no revision.
			return do(c.Request().Context(), a, requestID(c), c.FormValue("reason"), request.Seen{Seal: c.FormValue("seal"), Revision: revision})
		}
	}
	return map[string]decision{
		"accept": consent(s.portal.Accept), "approve": consent(s.portal.Approve), "apply": consent(s.portal.Apply),
		"waive": func(c echo.Context, a access.Actor) (request.Request, error) {
			return s.portal.Waive(c.Request().Context(), a, requestID(c), c.FormValue("seal"), c.FormValue("reason"))
		},
		"comment": func(c echo.Context, a access.Actor) (request.Request, error) {
			return s.portal.Comment(c.Request().Context(), a, requestID(c), c.FormValue("reason"))
		},
		"reject": reason(s.portal.Reject), "cancel": reason(s.portal.Cancel),
		"retry": reason(s.portal.Retry), "revert": reason(s.portal.Revert), "import": reason(s.portal.ImportInstead),
		"unlock": reason(s.portal.Unlock), "request-changes": reason(s.portal.RequestChanges), "forget": reason(s.portal.LetGo),
	}
}

// decide answers a refusal with the request as it is now, and the reason on top.
func (s *server) decide(verb string, do decision) handler {
	return func(c echo.Context, a access.Actor) error {
		_, err := do(c, a)
		switch {
		case err == nil && verb == "comment":
			return c.Redirect(http.StatusSeeOther, views.RequestPath(requestID(c))+"#reply")
		case err == nil:
			return c.Redirect(http.StatusSeeOther, views.RequestPath(requestID(c)))
		case fault.Is(err, fault.KindInternal):
			return err
		}
		refused := views.Refusal{Verb: verb, Message: problemsOf(err)[0].Message, Reason: c.FormValue("reason")}
		return s.showRequest(c, a, fault.From(err).Status(), refused)
	}
}

func (s *server) mergeRequest(c echo.Context, a access.Actor) error {
	number, _ := strconv.Atoi(c.Param("number")) // There is no number 0.
	mr, err := s.portal.MergeRequest(c.Request().Context(), a, number)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.MergeRequest(s.frame(c), mr))
}
