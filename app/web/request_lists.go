package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/requestviews"
	"github.com/sutler-portal/sutler/views/widgets"
)

func (s requestHandlers) list(c echo.Context, a access.Actor) error {
	list, err := s.portal.Requests(c.Request().Context(), a, portal.Listing{
		Search: searchIn(c),
		Phase:  c.QueryParam("phase"),
		Mine:   choiceIn(c, "mine") == "true",
		After:  request.ID(c.QueryParam("after")),
		Limit:  portal.PageSize,
	})
	if err != nil {
		return err
	}
	facets, err := s.portal.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, requestviews.ListPage(s.frame(c), facets, list))
}

func (s requestHandlers) inbox(c echo.Context, a access.Actor) error {
	query := portal.InboxQuery{
		Search: searchIn(c),
		Tray:   portal.Tray(choiceIn(c, "show")),
		ByAge:  choiceIn(c, "sort") == "age",
		Page:   numberIn(c, "page"),
	}
	if query.Tray != portal.Others && query.Tray != portal.Stuck {
		query.Tray = portal.Yours
	}
	inbox, err := s.portal.Inbox(c.Request().Context(), a, query)
	if err != nil {
		return err
	}
	facets, err := s.portal.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, requestviews.InboxPage(s.frame(c), facets, inboxView(inbox, query.Tray)))
}

func inboxView(inbox portal.Inbox, tray portal.Tray) requestviews.Inbox {
	return requestviews.Inbox{
		Paged:     portal.Paged[widgets.Review]{Paging: inbox.Paging, Items: reviewViews(inbox.Items, inbox.Freezes)},
		Tray:      tray,
		Counts:    inbox.Counts,
		Overflows: inbox.Overflows,
	}
}
