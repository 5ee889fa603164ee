package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/requestviews"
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
