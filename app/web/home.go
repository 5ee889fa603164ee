package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/dashboard"
	"github.com/sutler-portal/sutler/views/homeviews"
)

func (s *server) home(c echo.Context, a access.Actor) error {
	if !a.HasRole() {
		return accountHandlers{s}.profile(c, a) // It says why, and whom to ask.
	}
	home, err := s.portal.Dashboard.Home(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, homeviews.Page(s.frame(c), homeView(home)))
}

func homeView(home dashboard.Home) homeviews.Home {
	return homeviews.Home{
		Home:    home,
		Reviews: reviewViews(home.Reviews, home.Freezes),
		Owned:   convert(home.Owned, resourceRowView),
	}
}
