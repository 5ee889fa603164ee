package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

// The paths that are named outside the pages.
const (
	// CallbackPath is the redirect URI that the identity provider has to know.
	CallbackPath = "/auth/callback"
	// LinkPath takes a one-time link's secret as ?code.
	LinkPath = "/auth/link"
)

// attemptCookie is followed by the state, so that sign-ins in several tabs do not undo each other.
const attemptCookie = "sutler_attempt_"

func (s *server) signInRoutes(e *echo.Echo) {
	e.GET("/sign-in", s.signInPage)
	e.POST("/sign-out", s.signOut)
	e.GET(LinkPath, s.linkPage)
	e.POST(LinkPath, s.useLink, s.anonymous)
	if s.portal.SSO != nil {
		e.GET(views.SSOPath, s.beginSignIn, s.anonymous)
		e.GET(CallbackPath, s.finishSignIn, s.anonymous)
	}
	if s.ext.Identify != nil {
		e.POST(s.ext.SignInPath, s.signInToDemo, s.anonymous)
	}
}

func (s *server) signInPage(c echo.Context) error {
	v := views.Ways{Next: localPath(c.QueryParam("next")), SSO: s.portal.SSO != nil}
	if s.ext.SignIn != nil {
		v.Others = s.ext.SignIn(v.Next)
	}
	return render(c, http.StatusOK, views.SignIn(s.frame(c), v))
}

func (s *server) beginSignIn(c echo.Context) error {
	departure, err := s.portal.BeginSignIn(c.Request().Context(), localPath(c.QueryParam("next")), c.QueryParam("environment"), c.QueryParam("consent") != "")
	if err != nil {
		return err
	}
	s.setCookie(c, attemptCookie+departure.State, departure.Ticket, portal.AttemptLife)
	return c.Redirect(http.StatusSeeOther, departure.URL)
}

func (s *server) finishSignIn(c echo.Context) error {
	back := portal.Return{State: c.QueryParam("state"), Code: c.QueryParam("code"), Error: c.QueryParam("error")}
	if back.Ticket = s.cookie(c, attemptCookie+back.State); back.Ticket != "" {
		s.setCookie(c, attemptCookie+back.State, "", -time.Second)
	}
	arrival, err := s.portal.FinishSignIn(c.Request().Context(), s.browser(c), back)
	if err != nil {
		return err
	}
	s.keepSession(c, arrival.Session)
	if arrival.Shortfall != "" {
		return render(c, http.StatusForbidden, views.Shortfall(s.frame(c), arrival.Shortfall, arrival.Next))
	}
	return c.Redirect(http.StatusSeeOther, arrival.Next)
}

// linkPage only offers a button, or a chat program's preview would use the link up.
func (s *server) linkPage(c echo.Context) error {
	return render(c, http.StatusOK, views.Link(s.frame(c), LinkPath, c.QueryParam("code")))
}

func (s *server) useLink(c echo.Context) error {
	session, err := s.portal.UseLink(c.Request().Context(), s.browser(c), strings.TrimSpace(c.FormValue("code")))
	if err != nil {
		return err
	}
	s.keepSession(c, session)
	return c.Redirect(http.StatusSeeOther, "/people")
}

func (s *server) signInToDemo(c echo.Context) error {
	user, err := s.ext.Identify(c.Request())
	if err != nil {
		return err
	}
	session, err := s.portal.SignInToDemo(c.Request().Context(), s.browser(c), user)
	if err != nil {
		return err
	}
	s.keepSession(c, session)
	return c.Redirect(http.StatusSeeOther, localPath(c.FormValue("next")))
}

func (s *server) signOut(c echo.Context) error {
	user, err := s.portal.SessionUserID(c.Request().Context(), s.browser(c))
	if err == nil {
		err = s.checkForm(c, user)
	}
	if err == nil {
		err = s.portal.SignOut(c.Request().Context(), s.browser(c), c.FormValue("everywhere") != "")
	}
	if err != nil && !fault.Is(err, fault.KindUnauthenticated) {
		return err
	}
	s.setCookie(c, formCookie, "", -time.Second)
	s.setCookie(c, sessionCookie, "", -time.Second)
	return c.Redirect(http.StatusSeeOther, "/sign-in")
}

// maxNext, even when every byte is escaped, keeps a sign-in's cookie within what browsers take.
const maxNext = 400

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and drop tabs.
func localPath(next string) string {
	if len(next) > maxNext {
		next, _, _ = strings.Cut(next, "?")
	}
	_, err := url.Parse(next)
	if err != nil || len(next) > maxNext || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
