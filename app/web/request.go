package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/views"
)

// stopPolling is the status by which htmx is told to stop asking.
const stopPolling = 286

func requestID(c echo.Context) request.ID { return request.ID(c.Param("id")) }

func (s *server) request(c echo.Context, a access.Actor) error {
	return s.showRequest(c, a, http.StatusOK, views.Refusal{})
}

func (s *server) showRequest(c echo.Context, a access.Actor, status int, refused views.Refusal) error {
	detail, err := s.portal.Detail(c.Request().Context(), a, requestID(c))
	if err != nil {
		return err
	}
	return render(c, status, views.RequestPage(s.frame(c), views.Request{Detail: detail, Refused: refused}))
}

func (s *server) liveRequest(c echo.Context, a access.Actor) error {
	r, err := s.portal.Request(c.Request().Context(), a, requestID(c))
	if err != nil {
		return err
	}
	if c.QueryParam("version") == strconv.FormatInt(r.Version, 10) {
		return c.NoContent(http.StatusNoContent)
	}
	detail, err := s.portal.Detail(c.Request().Context(), a, r.ID)
	if err != nil {
		return err
	}
	if seen, plan := c.QueryParam("seal"), detail.Current.Plan; seen != "" && (plan == nil || plan.Seal.String() != seen) {
		c.Response().Header().Set("HX-Reswap", "none")
		return render(c, stopPolling, views.PlanReplaced(r.ID))
	}
	return render(c, http.StatusOK, views.RequestBody(s.frame(c), views.Request{Detail: detail}))
}

func (s *server) liveLog(c echo.Context, a access.Actor) error {
	first, _ := strconv.Atoi(c.QueryParam("from")) // Anything else starts from the top.
	log, err := s.portal.Log(c.Request().Context(), a, requestID(c), request.RunID(c.Param("run")), max(first, 0))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.LogLines(log))
}

// decision carries out one button of the request's page.
type decision func(echo.Context, access.Actor) (request.Request, error)

func (s *server) decisions() map[string]decision {
	consent := func(do func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)) decision {
		return func(c echo.Context, a access.Actor) (request.Request, error) {
			return do(c.Request().Context(), a, requestID(c), request.Consent{Seal: c.FormValue("seal"), Confirm: c.FormValue("confirm")})
		}
	}
	reason := func(do func(context.Context, access.Actor, request.ID, string) (request.Request, error)) decision {
		return func(c echo.Context, a access.Actor) (request.Request, error) {
			return do(c.Request().Context(), a, requestID(c), c.FormValue("reason"))
		}
	}
	return map[string]decision{
		"approve": consent(s.portal.Approve), "apply": consent(s.portal.Apply),
		"reject": reason(s.portal.Reject), "cancel": reason(s.portal.Cancel),
		"retry": reason(s.portal.Retry), "revert": reason(s.portal.Revert),
	}
}

// decide answers a refusal with the request as it is now, and the reason on top.
func (s *server) decide(verb string, do decision) handler {
	return func(c echo.Context, a access.Actor) error {
		_, err := do(c, a)
		switch {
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
