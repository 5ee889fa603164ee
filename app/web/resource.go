package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) resource(c echo.Context, a access.Actor) error {
	return s.showResource(c, a, http.StatusOK, resourceviews.Refusal{})
}

// showResource shows the history in place of a resource that is gone.
func (s resourceHandlers) showResource(c echo.Context, a access.Actor, status int, refused resourceviews.Refusal) error {
	ctx, id := c.Request().Context(), resourceID(c)
	detail, err := s.portal.Resources.Get(ctx, a, id)
	if fault.Is(err, fault.KindNotFound) {
		past, pastErr := s.portal.Resources.History(ctx, a, id, "")
		isGone := pastErr == nil && len(past.Items) > 0 && past.Items[0].Closed != nil
		if isGone {
			return render(c, http.StatusNotFound, resourceviews.HistoryPage(s.frame(c), past))
		}
	}
	if err != nil {
		return err
	}
	return render(c, status, resourceviews.Page(s.frame(c), resourceView(detail, refused)))
}

func (s resourceHandlers) history(c echo.Context, a access.Actor) error {
	history, err := s.portal.Resources.History(c.Request().Context(), a, resourceID(c), request.ID(c.QueryParam("after")))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.HistoryPage(s.frame(c), history))
}

func (s resourceHandlers) refresh(c echo.Context, a access.Actor) error {
	if err := s.portal.Resources.Refresh(c.Request().Context(), a, resourceID(c)); err != nil {
		return err
	}
	return redirect(c, strings.TrimSuffix(c.Request().URL.EscapedPath(), "/refresh"))
}

func (s resourceHandlers) sync(c echo.Context, a access.Actor) error {
	r, err := s.portal.Requests.Submit(c.Request().Context(), a, requests.Submission{
		Action:   request.Sync,
		Resource: resourceID(c),
		Answers:  forms.Typed{},
		Reason:   "Apply what the platform repo holds.",
	})
	if err != nil {
		return err
	}
	return redirect(c, paths.Request(r.ID))
}

// remove asks to delete the resource, or to stop managing it.
func (s resourceHandlers) remove(action request.Action) handler {
	return func(c echo.Context, a access.Actor) error {
		submission := requests.Submission{
			Action:   action,
			Resource: resourceID(c),
			Answers:  forms.Typed{},
			Reason:   c.FormValue("reason"),
			Ticket:   c.FormValue("ticket"),
			Confirm:  c.FormValue("confirm"),
		}
		r, err := s.portal.Requests.Submit(c.Request().Context(), a, submission)
		if correctable(err) {
			refused := resourceviews.Refusal{Verb: string(action), Message: messageOf(err), Reason: submission.Reason, Ticket: submission.Ticket}
			return s.showResource(c, a, fault.From(err).Status(), refused)
		}
		if err != nil {
			return err
		}
		return redirect(c, paths.Request(r.ID))
	}
}

func (s resourceHandlers) extendLease(c echo.Context, a access.Actor) error {
	r, err := s.portal.Requests.Extend(c.Request().Context(), a, resourceID(c), request.ID(c.Param("lease")), "")
	if correctable(err) {
		return s.showResource(c, a, fault.From(err).Status(), resourceviews.Refusal{Message: messageOf(err)})
	}
	if err != nil {
		return err
	}
	return redirect(c, paths.Request(r.ID))
}

func resourceView(detail resources.ResourceDetail, refused resourceviews.Refusal) resourceviews.Detail {
	return resourceviews.Detail{
		ResourceDetail: detail,
		Freeze:         freezeView(detail.Freeze),
		Drift:          resourceviews.DriftCheck{At: detail.Drift.At, Changes: detail.Drift.Changes, Failure: detail.Drift.Failure},
		Refused:        refused,
	}
}
