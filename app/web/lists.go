package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) catalog(c echo.Context, a access.Actor) error {
	if !a.HasRole() {
		return s.profile(c, a) // It says why, and whom to ask.
	}
	offer, err := s.portal.Offer(a)
	if err != nil {
		return err
	}
	open, err := s.portal.Requests(c.Request().Context(), a, portal.Listing{OnlyOpen: true, Limit: 10})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Catalog(s.frame(c), offer, open.Requests))
}

func (s *server) requests(c echo.Context, a access.Actor) error {
	show := c.QueryParam("show")
	page, err := s.portal.Requests(c.Request().Context(), a, portal.Listing{OnlyOpen: show == "open", After: request.ID(c.QueryParam("after")), Limit: 50})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Requests(s.frame(c), show, page))
}

func (s *server) inbox(c echo.Context, a access.Actor) error {
	inbox, err := s.portal.Inbox(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Inbox(s.frame(c), inbox))
}
