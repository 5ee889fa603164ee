package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/views/accountviews"
)

func (s accountHandlers) profile(c echo.Context, a access.Actor) error {
	profile, err := s.portal.Identity.Profile(c.Request().Context(), a)
	if err != nil {
		return err
	}
	offer, err := s.portal.Offers.Offer(a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, accountviews.ProfilePage(s.frame(c), profile, offer.Contact))
}
