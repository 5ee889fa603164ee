package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/bundleviews"
	"github.com/sutler-portal/sutler/views/paths"
)

type bundleHandlers struct{ *server }

func (s bundleHandlers) routes(r router) {
	r.get("/new-bundle/:bundle", s.form(s.openNew))
	r.post("/new-bundle/:bundle", s.form(s.openNew))
	r.get(paths.Bundles, s.list)
	r.get("/bundles/:id", s.bundle)
	r.get("/bundles/:id/live", s.live)
	r.get("/bundles/:id/promote", s.form(openBundlePromotion))
	r.post("/bundles/:id/promote", s.form(openBundlePromotion))
	for verb, do := range s.actions() {
		r.post("/bundles/:id/"+verb, s.act(verb, do))
	}
}

func batchID(c echo.Context) request.BatchID { return request.BatchID(requestID(c)) }

func (s bundleHandlers) list(c echo.Context, a access.Actor) error {
	list, err := s.portal.Bundles.List(c.Request().Context(), a, request.BatchID(c.QueryParam("after")))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, bundleviews.ListPage(s.frame(c), list))
}

func (s bundleHandlers) bundle(c echo.Context, a access.Actor) error {
	v, err := s.read(c, a, false)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, bundleviews.Page(s.frame(c), v))
}

// live answers the page's polling: with nothing while the parts are as shown, and otherwise with its new body.
func (s bundleHandlers) live(c echo.Context, a access.Actor) error {
	changed, err := s.portal.Bundles.AwaitChange(c.Request().Context(), a, batchID(c), c.QueryParam("status"))
	if err != nil {
		return err
	}
	if !changed {
		return c.NoContent(http.StatusNoContent)
	}
	v, err := s.read(c, a, true)
	if err != nil {
		return err
	}
	if seen := c.QueryParam("seal"); seen != "" && !v.Closed() && seen != v.SealText() {
		c.Response().Header().Set("HX-Reswap", "none")
		return render(c, stopPolling, bundleviews.PlansReplaced(v.ID))
	}
	return render(c, http.StatusOK, bundleviews.Body(s.frame(c), v))
}

func (s bundleHandlers) read(c echo.Context, a access.Actor, polling bool) (bundleviews.Detail, error) {
	found, err := s.portal.Bundles.Page(c.Request().Context(), a, batchID(c), polling)
	if err != nil {
		return bundleviews.Detail{}, err
	}
	v := bundleviews.Detail{Page: found}
	for _, part := range found.Parts {
		v.Views = append(v.Views, requestView(part.RequestPage, requests.PageOptions{}))
	}
	return v, nil
}

// bundleAction is one button of the page. It returns the request to go on to.
type bundleAction func(context.Context, echo.Context, access.Actor) (*bundle.Request, error)

// actions are the buttons of the page, by the last part of the path that each posts to.
func (s bundleHandlers) actions() map[string]bundleAction {
	service := s.portal.Bundles
	withConsent := func(do func(context.Context, access.Actor, request.BatchID, request.Consent) (*bundle.Request, error)) bundleAction {
		return func(ctx context.Context, c echo.Context, a access.Actor) (*bundle.Request, error) {
			return do(ctx, a, batchID(c), request.Consent{Seal: c.FormValue("seal"), Confirm: c.FormValue("confirm")})
		}
	}
	withReason := func(do bundles.Decision) bundleAction {
		return func(ctx context.Context, c echo.Context, a access.Actor) (*bundle.Request, error) {
			return do(ctx, a, batchID(c), c.FormValue("reason"), c.FormValue("seal"))
		}
	}
	withRemoval := func(do func(context.Context, access.Actor, request.BatchID, bundles.Removal) (*bundle.Request, error)) bundleAction {
		return func(ctx context.Context, c echo.Context, a access.Actor) (*bundle.Request, error) {
			removal := bundles.Removal{Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket"), Confirm: c.FormValue("confirm")}
			return do(ctx, a, batchID(c), removal)
		}
	}
	return map[string]bundleAction{
		"approve": withConsent(service.Approve),
		"apply":   withConsent(service.Apply),
		"reject":  withReason(service.Reject),
		"cancel":  withReason(service.Cancel),
		"retry":   withReason(service.Retry),
		"undo":    withRemoval(service.Undo),
		"delete":  withRemoval(service.Delete),
		"extend": func(ctx context.Context, c echo.Context, a access.Actor) (*bundle.Request, error) {
			return service.Extend(ctx, a, batchID(c), "")
		},
	}
}

// act answers a refusal with the page as it is now, and the reason on top.
func (s bundleHandlers) act(verb string, do bundleAction) handler {
	return func(c echo.Context, a access.Actor) error {
		next, refusal := once(s.server, c, a, func(ctx context.Context) (request.BatchID, error) {
			q, err := do(ctx, c, a)
			if err != nil {
				return "", err
			}
			return q.ID, nil
		})
		if refusal == nil {
			return redirect(c, paths.Bundle(next))
		}
		if fault.Is(refusal, fault.KindInternal) {
			return refusal
		}
		v, err := s.read(c, a, false)
		if err != nil {
			return err
		}
		v.Refused = bundleviews.Refusal{
			Verb: verb, Problems: problemsOf(refusal),
			Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket"), Confirm: c.FormValue("confirm"),
		}
		return render(c, fault.From(refusal).Status(), bundleviews.Page(s.frame(c), v))
	}
}
