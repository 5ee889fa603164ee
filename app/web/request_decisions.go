package web

import (
	"context"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/requestviews"
)

// decision carries out one button of the request's page.
type decision func(echo.Context, access.Actor) (request.Request, error)

// decisions are the buttons of a request's page, by the last part of the path that each posts to.
func (s requestHandlers) decisions() map[string]decision {
	return map[string]decision{
		"accept":          withConsent(s.portal.Requests.Accept),
		"approve":         withConsent(s.portal.Requests.Approve),
		"apply":           withConsent(s.portal.Requests.Apply),
		"waive":           s.waive,
		"comment":         s.comment,
		"request-changes": withReason(s.portal.Requests.RequestChanges),
		"reject":          withReason(s.portal.Requests.Reject),
		"cancel":          withReason(s.portal.Requests.Cancel),
		"retry":           withReason(s.portal.Requests.Retry),
		"revert":          withReason(s.portal.Requests.Revert),
		"import":          withReason(s.portal.Requests.ImportInstead),
		"unlock":          withReason(s.portal.Requests.Unlock),
		"forget":          withReason(s.portal.Requests.ForgetInstead),
	}
}

// decide answers a refusal with the request as it is now, and the reason on top.
func (s requestHandlers) decide(verb string, do decision) handler {
	return func(c echo.Context, a access.Actor) error {
		_, err := do(c, a)
		if fault.Is(err, fault.KindInternal) {
			return err
		}
		if err != nil {
			refused := requestviews.Refusal{Verb: verb, Message: problemsOf(err)[0].Message, Reason: c.FormValue("reason")}
			return s.showRequest(c, a, fault.From(err).Status(), refused)
		}
		next := paths.Request(requestID(c))
		if verb == "comment" {
			next += "#reply"
		}
		return redirect(c, next)
	}
}

// withConsent reads a form that consents to the plan whose seal it carries.
func withConsent(do func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)) decision {
	return func(c echo.Context, a access.Actor) (request.Request, error) {
		consent := request.Consent{Seal: c.FormValue("seal"), Confirm: c.FormValue("confirm")}
		return do(c.Request().Context(), a, requestID(c), consent)
	}
}

// withReason reads a form that gives a reason, and says which revision and plan its page showed.
func withReason(do requests.Decision) decision {
	return func(c echo.Context, a access.Actor) (request.Request, error) {
		revision, _ := strconv.Atoi(c.FormValue("revision")) // Anything else names no revision.
		seen := request.Seen{Seal: c.FormValue("seal"), Revision: revision}
		return do(c.Request().Context(), a, requestID(c), c.FormValue("reason"), seen)
	}
}

func (s requestHandlers) waive(c echo.Context, a access.Actor) (request.Request, error) {
	return s.portal.Requests.Waive(c.Request().Context(), a, requestID(c), c.FormValue("seal"), c.FormValue("reason"))
}

func (s requestHandlers) comment(c echo.Context, a access.Actor) (request.Request, error) {
	return s.portal.Requests.Comment(c.Request().Context(), a, requestID(c), c.FormValue("reason"))
}
