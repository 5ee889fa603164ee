package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/notices"
	"github.com/sutler-portal/sutler/views/accountviews"
)

func (s accountHandlers) notifications(c echo.Context, a access.Actor) error {
	notices, err := s.portal.Notices.List(c.Request().Context(), a, choiceIn(c, "show") == "unread", c.QueryParam("after"))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, accountviews.NotificationsPage(s.frame(c), notificationsView(notices)))
}

func (s accountHandlers) markRead(c echo.Context, a access.Actor) error {
	if err := s.portal.Notices.MarkRead(c.Request().Context(), a, c.FormValue("up_to")); err != nil {
		return err
	}
	return redirect(c, "/notifications")
}

func (s accountHandlers) switchMail(c echo.Context, a access.Actor) error {
	if err := s.portal.Notices.SetWantsMail(c.Request().Context(), a, c.FormValue("mail") != "off"); err != nil {
		return err
	}
	return redirect(c, "/notifications")
}

func notificationsView(notices notices.Notices) accountviews.Notifications {
	v := accountviews.Notifications{Notices: notices}
	for _, item := range notices.Items {
		v.Items = append(v.Items, accountviews.Notification{Notice: item.Notice, Unread: item.Unread})
	}
	return v
}
