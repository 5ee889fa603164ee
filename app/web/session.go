package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

const (
	sessionCookie = "sutler_session"
	visitKey      = "visit"
)

type visit struct {
	actor   access.Actor
	session string
}

// handler is a handler for someone who is signed in.
type handler func(echo.Context, access.Actor) error

// signedIn finds the actor and, for a post, checks that the form came from a page of this session.
func (s *server) signedIn(next handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, session := c.Request(), ""
		if cookie, err := c.Cookie(sessionCookie); err == nil {
			session = cookie.Value
		}
		actor, err := s.portal.SessionActor(r.Context(), session)
		if fault.Is(err, fault.KindUnauthenticated) && r.Method == http.MethodGet && r.Header.Get("HX-Request") == "" {
			return c.Redirect(http.StatusSeeOther, "/sign-in?next="+url.QueryEscape(r.URL.RequestURI()))
		}
		if err != nil {
			return err
		}
		c.Set(visitKey, visit{actor, session})
		if r.Method != http.MethodGet {
			if _, err := c.FormParams(); err != nil {
				return errors.Join(err, fault.InvalidField("", "The form could not be read. Go back and send it again."))
			}
			if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(csrfToken(session))) != 1 {
				return fault.Forbidden("This form belongs to an earlier sign-in. Go back, reload the page and try again.")
			}
		}
		return next(c, actor)
	}
}

// csrfToken is known only to pages of the session, and gives the session's own secret away to nobody.
func csrfToken(session string) string {
	sum := sha256.Sum256([]byte("csrf " + session))
	return hex.EncodeToString(sum[:16])
}

func (s *server) signInPage(c echo.Context) error {
	var ways templ.Component
	if s.ext.SignIn != nil {
		ways = s.ext.SignIn(localPath(c.QueryParam("next")))
	}
	return render(c, http.StatusOK, views.SignIn(s.frame(c), ways))
}

func (s *server) signIn(c echo.Context) error {
	user, err := s.ext.Identify(c.Request())
	if err != nil {
		return err
	}
	session, err := s.portal.StartSession(c.Request().Context(), user)
	if err != nil {
		return err
	}
	s.setSession(c, session, int(portal.SessionLife.Seconds()))
	return c.Redirect(http.StatusSeeOther, localPath(c.FormValue("next")))
}

func (s *server) signOut(c echo.Context, _ access.Actor) error {
	v, _ := c.Get(visitKey).(visit)
	if err := s.portal.EndSession(c.Request().Context(), v.session); err != nil {
		return err
	}
	s.setSession(c, "", -1)
	return c.Redirect(http.StatusSeeOther, "/sign-in")
}

func (s *server) setSession(c echo.Context, value string, seconds int) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure follows the base URL, since the demo is plain HTTP on loopback.
		Name: sessionCookie, Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.baseURL, "https://"),
	})
}

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and drop tabs.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
