package web

import (
	"context"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
)

// decision is one button of the request's page.
type decision struct {
	do func(echo.Context, access.Actor) (request.Request, error)
	// event is what it adds to the request's timeline.
	event request.EventKind
	// consents is true if it says yes to the plan whose seal its form carries.
	consents bool
}

// decisions are the buttons of a request's page, by the last part of the path that each posts to.
func (s requestHandlers) decisions() map[string]decision {
	return map[string]decision{
		"accept":          withConsent(s.portal.Requests.Accept, request.EventAccepted),
		"approve":         withConsent(s.portal.Requests.Approve, request.EventApproved),
		"apply":           withConsent(s.portal.Requests.Apply, request.EventOrdered),
		"waive":           {do: s.waive, event: request.EventWaived, consents: true},
		"comment":         {do: s.comment, event: request.EventCommented},
		"request-changes": withReason(s.portal.Requests.RequestChanges, request.EventChangesRequested),
		"reject":          withReason(s.portal.Requests.Reject, request.EventRejected),
		"cancel":          withReason(s.portal.Requests.Cancel, request.EventCancelled),
		"retry":           withReason(s.portal.Requests.Retry, request.EventRetried),
		"revert":          withReason(s.portal.Requests.Revert, request.EventReverting),
		"import":          withReason(s.portal.Requests.ImportInstead, request.EventAmended),
		"unlock":          withReason(s.portal.Requests.Unlock, request.EventUnlocking),
		"forget":          withReason(s.portal.Requests.ForgetInstead, request.EventAmended),
	}
}

// decide answers a refusal with the request as it is now, and the reason on top.
func (s requestHandlers) decide(verb string, d decision) handler {
	return func(c echo.Context, a access.Actor) error {
		refusal := s.decideOnce(c, a, d)
		if fault.Is(refusal, fault.KindInternal) {
			return refusal
		}
		if refusal != nil {
			refused := requestviews.Refusal{Verb: verb, Message: problemsOf(refusal)[0].Message, Reason: c.FormValue("reason")}
			return s.showRequest(c, a, fault.From(refusal).Status(), refused)
		}
		next := inboxPlaceIn(c).RequestPath(requestID(c))
		if verb == "comment" {
			next += "#reply"
		}
		return redirect(c, next)
	}
}

// decideOnce takes the second press of a double click as a success, since the first was one.
func (s requestHandlers) decideOnce(c echo.Context, a access.Actor, d decision) error {
	_, refusal := d.do(c, a)
	if !fault.Is(refusal, fault.KindConflict) {
		return refusal
	}
	press := requests.Press{Event: d.event, Reason: c.FormValue("reason")}
	if d.consents {
		press.Seal = c.FormValue("seal")
	}
	repeat, err := s.portal.Requests.IsRepeat(c.Request().Context(), a, requestID(c), press)
	if err != nil || repeat {
		return err
	}
	return refusal
}

// consenting is the signature that Approve, Accept and Apply share.
type consenting func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)

// withConsent reads a form that consents to the plan whose seal it carries.
func withConsent(do consenting, event request.EventKind) decision {
	return decision{event: event, consents: true, do: func(c echo.Context, a access.Actor) (request.Request, error) {
		consent := request.Consent{Seal: c.FormValue("seal"), Confirm: c.FormValue("confirm")}
		return do(c.Request().Context(), a, requestID(c), consent)
	}}
}

// withReason reads a form that gives a reason, and says which revision and plan its page showed.
func withReason(do requests.Decision, event request.EventKind) decision {
	return decision{event: event, do: func(c echo.Context, a access.Actor) (request.Request, error) {
		revision, _ := strconv.Atoi(c.FormValue("revision")) // Anything else names no revision.
		seen := request.Seen{Seal: c.FormValue("seal"), Revision: revision}
		return do(c.Request().Context(), a, requestID(c), c.FormValue("reason"), seen)
	}}
}

func (s requestHandlers) waive(c echo.Context, a access.Actor) (request.Request, error) {
	return s.portal.Requests.Waive(c.Request().Context(), a, requestID(c), c.FormValue("seal"), c.FormValue("reason"))
}

func (s requestHandlers) comment(c echo.Context, a access.Actor) (request.Request, error) {
	return s.portal.Requests.Comment(c.Request().Context(), a, requestID(c), c.FormValue("reason"))
}
