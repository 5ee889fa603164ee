package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

// endAccess asks that another team's resource stops using this one, and leads to that request.
func (s resourceHandlers) endAccess(c echo.Context, a access.Actor) error {
	user, _ := request.ParseResourceID(c.FormValue("user")) // What is no address uses nothing, and the portal says so.
	end := requests.AccessEnd{Resource: resourceID(c), User: user, Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket")}
	id, err := once(s.server, c, a, func(ctx context.Context) (request.ID, error) {
		r, err := s.portal.Requests.EndAccess(ctx, a, end)
		return r.ID, err
	})
	if err != nil {
		return s.showRefusal(c, a, err, resourceviews.Refusal{Verb: resourceviews.EndVerb(user), Reason: end.Reason, Ticket: end.Ticket})
	}
	return redirect(c, paths.Request(id))
}
