package web

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/views/page"
)

const (
	sessionCookie = "sutler_session"
	// formCookie outlives a session, so that the forms in other tabs survive signing in again.
	formCookie = "sutler_forms"
	actorKey   = "actor"
	unsentKey  = "unsent"
)

// handler is a handler for someone who is signed in.
type handler func(echo.Context, access.Actor) error

func (s *server) browser(c echo.Context) identity.Browser {
	r := c.Request()
	return identity.Browser{
		Session: s.cookie(c, sessionCookie),
		Address: s.guard.Address(r),
		Polling: r.Method == http.MethodGet && fromHTMX(c),
	}
}

// signedIn lets only someone who is signed in through. If a form fails for a reason that will pass, the error page keeps it.
func (s *server) signedIn(next handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := s.admitTo(c, next)
		r := c.Request()
		switch {
		case err == nil || fromHTMX(c): // A page's script shows a banner, and leaves the page as it is.
			return err
		case r.Method == http.MethodGet && fault.Is(err, fault.KindUnauthenticated):
			return redirect(c, "/sign-in?next="+url.QueryEscape(r.URL.RequestURI()))
		case r.Method == http.MethodPost && worthSendingAgain(err) && r.ParseForm() == nil:
			c.Set(unsentKey, page.Unsent{Target: r.URL.RequestURI(), Fields: r.PostForm})
		}
		return err
	}
}

// admitTo finds the actor and, for a post, checks that the form came from one of their pages. It then calls next.
func (s *server) admitTo(c echo.Context, next handler) error {
	r := c.Request()
	actor, err := s.portal.Identity.SessionActor(r.Context(), s.browser(c))
	if err != nil {
		return err
	}
	c.Set(actorKey, actor)
	if err := s.guard.Admit(c.Response(), r, actor.ID); err != nil {
		return err
	}
	if r.Method != http.MethodGet {
		if err := s.checkForm(c, actor.ID); err != nil {
			return err
		}
	}
	return s.followMove(c, actor, next)
}

// staleFormError marks the refusal of a form whose CSRF token is not that of the present sign-in.
type staleFormError struct{ error }

func (e staleFormError) Unwrap() error { return e.error }

// worthSendingAgain reports that the same form may go through later, or after a new sign-in.
func worthSendingAgain(err error) bool {
	if _, stale := errors.AsType[staleFormError](err); stale {
		return true
	}
	if _, malformed := errors.AsType[*echo.HTTPError](err); malformed {
		return false
	}
	passing := []fault.Kind{fault.KindUnauthenticated, fault.KindTooMany, fault.KindUnavailable, fault.KindInternal}
	return slices.Contains(passing, fault.From(err).Kind)
}

// public is for a page that anyone may read, and that has the usual frame for someone who is signed in.
func (s *server) public(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if actor, err := s.portal.Identity.SessionActor(c.Request().Context(), s.browser(c)); err == nil {
			c.Set(actorKey, actor)
		}
		return next(c)
	}
}

// anonymous is for the steps of signing in and out.
func (s *server) anonymous(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := s.guard.AdmitAnonymous(c.Response(), c.Request()); err != nil {
			return err
		}
		return next(c)
	}
}

// checkForm parses the posted form, and checks its CSRF token.
func (s *server) checkForm(c echo.Context, userID string) error {
	if _, err := c.FormParams(); err != nil {
		return errors.Join(err, fault.InvalidField("", "The form could not be read. Go back and send it again."))
	}
	if subtle.ConstantTimeCompare([]byte(c.Request().PostForm.Get("csrf")), []byte(s.csrfToken(c, userID))) != 1 {
		return staleFormError{fault.Forbidden("This form was opened under an earlier sign-in, so Sutler did not act on it.")}
	}
	return nil
}

// csrfToken is known only to this user's pages in this browser.
func (s *server) csrfToken(c echo.Context, userID string) string {
	return s.portal.Keys.Token("csrf", userID, cmp.Or(s.cookie(c, formCookie), s.cookie(c, sessionCookie)))
}

// keepSession hands a new session to the browser.
func (s *server) keepSession(c echo.Context, session string) {
	s.setCookie(c, formCookie, cmp.Or(s.cookie(c, formCookie), rand.Text()), 2*s.portal.SessionLife)
	s.setCookie(c, sessionCookie, session, s.portal.SessionLife)
}

// cookieName keeps a neighbouring host from setting the cookie, where TLS allows that. Sutler
// itself hands such host names out to teams.
func (s *server) cookieName(name string) string {
	if s.guard.Secure() {
		return "__Host-" + name
	}
	return name
}

func (s *server) cookie(c echo.Context, name string) string {
	cookie, err := c.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie if life is negative.
func (s *server) setCookie(c echo.Context, name, value string, life time.Duration) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure follows the base URL, since the demo is plain HTTP on loopback.
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.guard.Secure(),
	})
}
