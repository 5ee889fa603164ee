package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) notifications(c echo.Context, a access.Actor) error {
	notices, err := s.portal.Notices(c.Request().Context(), a, choiceIn(c, "show") == "unread", c.QueryParam("after"))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Notifications(s.frame(c), notices))
}

func (s *server) markRead(c echo.Context, a access.Actor) error {
	if err := s.portal.MarkRead(c.Request().Context(), a, c.FormValue("up_to")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/notifications")
}

func (s *server) switchMail(c echo.Context, a access.Actor) error {
	if err := s.portal.SetWantsMail(c.Request().Context(), a, c.FormValue("mail") != "off"); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/notifications")
}
