package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) resource(c echo.Context, a access.Actor) error {
	return s.showResource(c, a, http.StatusOK, resourceviews.Refusal{})
}

func (s resourceHandlers) showResource(c echo.Context, a access.Actor, status int, refused resourceviews.Refusal) error {
	ctx := c.Request().Context()
	detail, err := s.portal.Resources.Get(ctx, a, resourceID(c))
	if err != nil {
		return s.showMissing(c, a, err)
	}
	v := resourceView(detail, refused)
	v.Needs, err = s.portal.Resources.Needs(a, detail)
	if err != nil {
		return err
	}
	if !fromHTMX(c) { // A poll is no reading, and the part that polls shows no pools.
		if err := s.portal.Notices.MarkResourceRead(ctx, a, detail.ID); err != nil {
			return err
		}
		v.Bundle, err = s.portal.Bundles.ThatMade(ctx, a, detail.ID)
		if err != nil {
			return err
		}
		v.Overdrawn, err = s.portal.Resources.OverdrawnBy(ctx, a, detail.ID)
		if err != nil {
			return err
		}
	}
	return render(c, status, resourceviews.Page(s.frame(c), v))
}

// showMissing answers an error about a resource. One that is gone shows its history, and one that is yet to be made links
// to its request.
func (s resourceHandlers) showMissing(c echo.Context, a access.Actor, cause error) error {
	if !fault.Is(cause, fault.KindNotFound) {
		return cause
	}
	past, err := s.portal.Resources.History(c.Request().Context(), a, resourceID(c), "")
	switch {
	case err != nil:
		return page.WithLinks(cause, page.Link{Label: "See all resources", Path: "/resources"})
	case past.Exists:
		return page.WithLinks(cause, page.Link{Label: "Back to the resource", Path: paths.Resource(past.ID)})
	case past.Items[0].Closed == nil:
		return page.WithLinks(cause, page.Link{Label: "Open the request", Path: paths.Request(past.Items[0].ID)})
	}
	return render(c, http.StatusNotFound, resourceviews.HistoryPage(s.frame(c), past))
}

// showRefusal answers an action that did not go through. If the person can do something about it, that is the resource's
// page with what they typed.
func (s resourceHandlers) showRefusal(c echo.Context, a access.Actor, cause error, typed resourceviews.Refusal) error {
	if !correctable(cause) {
		return s.showMissing(c, a, cause)
	}
	typed.Problems = problemsOf(cause)
	return s.showResource(c, a, fault.From(cause).Status(), typed)
}

func (s resourceHandlers) history(c echo.Context, a access.Actor) error {
	history, err := s.portal.Resources.History(c.Request().Context(), a, resourceID(c), request.ID(c.QueryParam("after")))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.HistoryPage(s.frame(c), history))
}

func (s resourceHandlers) refresh(c echo.Context, a access.Actor) error {
	err := doOnce(s.server, c, a, func(ctx context.Context) error { return s.portal.Resources.Refresh(ctx, a, resourceID(c)) })
	if err != nil {
		return s.showMissing(c, a, err)
	}
	return redirect(c, strings.TrimSuffix(c.Request().URL.EscapedPath(), "/refresh"))
}

func (s resourceHandlers) sync(c echo.Context, a access.Actor) error {
	return s.submit(c, a, requests.Submission{
		Action:   request.Sync,
		Resource: resourceID(c),
		Answers:  forms.Typed{},
		Reason:   request.SyncReason,
	})
}

// remove asks to delete the resource, or to stop managing it.
func (s resourceHandlers) remove(action request.Action) handler {
	return func(c echo.Context, a access.Actor) error {
		return s.submit(c, a, requests.Submission{
			Action:   action,
			Resource: resourceID(c),
			Answers:  forms.Typed{},
			Reason:   c.FormValue("reason"),
			Ticket:   c.FormValue("ticket"),
			Confirm:  c.FormValue("confirm"),
		})
	}
}

// submit opens a request from a resource's page, and leads to it.
func (s resourceHandlers) submit(c echo.Context, a access.Actor, sub requests.Submission) error {
	id, err := once(s.server, c, a, func(ctx context.Context) (request.ID, error) {
		r, err := s.portal.Requests.Submit(ctx, a, sub)
		return r.ID, err
	})
	if err != nil {
		typed := resourceviews.Refusal{Verb: string(sub.Action), Reason: sub.Reason, Ticket: sub.Ticket, Confirm: sub.Confirm}
		return s.showRefusal(c, a, err, typed)
	}
	return redirect(c, paths.Request(id))
}

func (s resourceHandlers) extendLease(c echo.Context, a access.Actor) error {
	id, err := once(s.server, c, a, func(ctx context.Context) (request.ID, error) {
		r, err := s.portal.Bundles.ExtendResource(ctx, a, resourceID(c), request.ID(c.Param("lease")), "")
		return r.ID, err
	})
	if err != nil {
		return s.showRefusal(c, a, err, resourceviews.Refusal{})
	}
	return redirect(c, paths.Request(id))
}

func resourceView(detail resources.ResourceDetail, refused resourceviews.Refusal) resourceviews.Detail {
	return resourceviews.Detail{
		ResourceDetail: detail,
		Freeze:         freezeView(detail.Freeze),
		Drift:          resourceviews.DriftCheck{At: detail.Drift.At, Changes: detail.Drift.Changes, Failure: detail.Drift.Failure},
		Refused:        refused,
	}
}
