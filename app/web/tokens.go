package web

import (
	"crypto/rand"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/views/accountviews"
	"github.com/sutler-portal/sutler/views/page"
)

func (s accountHandlers) tokens(c echo.Context, a access.Actor) error {
	return s.showTokens(c, a, http.StatusOK, accountviews.Tokens{})
}

func (s accountHandlers) showTokens(c echo.Context, a access.Actor, status int, v accountviews.Tokens) error {
	list, err := s.portal.Identity.FindTokens(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	v.List, v.Barred = list, a.CheckNewToken("")
	v.Form.Nonce = rand.Text()
	return render(c, status, accountviews.TokensPage(s.frame(c), v))
}

// makeToken answers with the page itself, since a redirect would have to carry or store the secret.
func (s accountHandlers) makeToken(c echo.Context, a access.Actor) error {
	form := identity.TokenForm{Name: c.FormValue("name"), Team: c.FormValue("team"), Days: c.FormValue("days"), Nonce: c.FormValue("nonce")}
	secret, err := s.portal.Identity.MakeToken(c.Request().Context(), a, form)
	if fault.Is(err, fault.KindInternal) {
		return err
	}
	if err != nil {
		return s.showTokens(c, a, fault.From(err).Status(), accountviews.Tokens{Form: form, Problems: problemsOf(err)})
	}
	return s.showTokens(c, a, http.StatusCreated, accountviews.Tokens{Secret: secret})
}

func (s accountHandlers) revokeToken(c echo.Context, a access.Actor) error {
	if err := s.portal.Identity.RevokeToken(c.Request().Context(), a, c.Param("token")); err != nil {
		return page.WithLinks(err, page.Link{Label: "Back to the tokens", Path: "/tokens"})
	}
	return redirect(c, "/tokens")
}
