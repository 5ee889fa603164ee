package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"syscall"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestALockedOutAdminGetsInFromTheHostWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO()
	s.SSO.Fail("/")
	b := s.Start().SignedOut()
	b.Page("/auth/start").Expect(503, "does not answer")
	Contains(t, s.Read("server.log"), "nobody can sign in until")

	link, err := s.Command(s.Scratch, "sign-in-link")
	Must(t, err)
	path := strings.TrimPrefix(strings.TrimSpace(link), s.URL)
	s.SignedOut().Page(path).Expect(200) // A preview does not use it up.
	form := url.Values{"code": {b.Page(path).Expect(200).Input("code")}}
	b.Page("/people").Expect(303)
	b.Post("/auth/link", form).Expect(303)
	s.SignedOut().Post("/auth/link", form).Expect(401, "has been used")
	Contains(t, b.Text("/audit"), "host.sign_in_link", "on the host")

	s.SSO.Fail("")
	s.SignIn(Alpha)
	Contains(t, b.Text("/people"), "Member of team alpha")
}

func TestServeHasNoDemoAccountsAndNeedsAWayToSignIn(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	signedIn := s.SignIn(Admin)
	s.Stop(syscall.SIGTERM)
	_, err := s.Command(s.Scratch, "serve", "--listen", "127.0.0.1:0")
	Contains(t, fmt.Sprint(err), "nobody could sign in", "SUTLER_OIDC_ISSUER")

	stranger := s.BehindFakeSSO().Start().SignedOut()
	Equal(t, "the sign-in page offers demo accounts", strings.Contains(stranger.Text("/sign-in"), Alpha), false)
	stranger.Post("/demo/sign-in", url.Values{"account": {Admin}}).Expect(404)
	signedIn.Page("/inbox").Expect(303)
	s.Call(Admin, "GET", "/requests", nil).Expect(401)
}
