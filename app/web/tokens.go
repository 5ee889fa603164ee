package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

func (s *server) tokens(c echo.Context, a access.Actor) error {
	return s.showTokens(c, a, http.StatusOK, views.Tokens{})
}

func (s *server) showTokens(c echo.Context, a access.Actor, status int, v views.Tokens) (err error) {
	if v.List, err = s.portal.FindTokens(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page")); err != nil {
		return err
	}
	v.Barred = a.CheckNewToken("")
	return render(c, status, views.TokensPage(s.frame(c), v))
}

// makeToken answers with the page itself, since a redirect would have to carry or store the secret.
func (s *server) makeToken(c echo.Context, a access.Actor) error {
	wish := portal.TokenWish{Name: c.FormValue("name"), Team: c.FormValue("team"), Days: c.FormValue("days")}
	secret, err := s.portal.MakeToken(c.Request().Context(), a, wish)
	switch {
	case err == nil:
		return s.showTokens(c, a, http.StatusCreated, views.Tokens{Secret: secret})
	case fault.Is(err, fault.KindInternal):
		return err
	}
	return s.showTokens(c, a, fault.From(err).Status(), views.Tokens{Wish: wish, Problem: problemsOf(err)[0].Message})
}

func (s *server) revokeToken(c echo.Context, a access.Actor) error {
	if err := s.portal.RevokeToken(c.Request().Context(), a, c.Param("token")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/tokens")
}
