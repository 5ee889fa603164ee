package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
	"github.com/sutler-portal/sutler/views/widgets"
)

func (s requestHandlers) list(c echo.Context, a access.Actor) error {
	list, err := s.portal.Requests.List(c.Request().Context(), a, requests.Query{
		Search: searchIn(c),
		Phase:  c.QueryParam("phase"),
		Mine:   choiceIn(c, "mine") == "true",
		After:  request.ID(c.QueryParam("after")),
		Limit:  listing.PageSize,
	})
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, requestviews.ListPage(s.frame(c), facets, list))
}

func (s requestHandlers) inbox(c echo.Context, a access.Actor) error {
	query := requests.InboxQuery{
		Search: searchIn(c),
		Tray:   requests.Tray(choiceIn(c, "show")),
		ByAge:  choiceIn(c, "sort") == "age",
		Page:   numberIn(c, "page"),
	}
	if query.Tray != requests.TrayOthers && query.Tray != requests.TrayStuck {
		query.Tray = requests.TrayYours
	}
	inbox, err := s.portal.Requests.Inbox(c.Request().Context(), a, query)
	if err != nil {
		return err
	}
	facets, err := s.portal.Offers.Facets(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, requestviews.InboxPage(s.frame(c), facets, inboxView(inbox, query.Tray)))
}

func inboxView(inbox requests.Inbox, tray requests.Tray) requestviews.Inbox {
	return requestviews.Inbox{
		Paged:     listing.Paged[widgets.Review]{Paging: inbox.Paging, Items: reviewViews(inbox.Items, inbox.Freezes)},
		Tray:      tray,
		Counts:    inbox.Counts,
		Overflows: inbox.Overflows,
	}
}
