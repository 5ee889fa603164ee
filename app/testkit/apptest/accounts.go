package apptest

import (
	"path/filepath"
	"strings"

	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
)

// The demo's accounts.
const (
	Alpha     = "alpha-engineer"
	Beta      = "beta-engineer"
	Reviewer1 = "reviewer-1"
	Reviewer2 = "reviewer-2"
	Admin     = "admin"
)

// Beside namesakes of the demo's accounts, the fake identity provider knows these.
const (
	Auditor      = "auditor"
	ProdReviewer = "prod-reviewer"
	Newcomer     = "newcomer"
)

// InGroups is a person at the identity provider who is in those groups.
func InGroups(groups ...string) oidctest.User {
	return oidctest.User{IDToken: oidctest.Claims{"groups": append([]string{}, groups...)}}
}

// AsServe makes the server a `sutler serve`.
func (s *Server) AsServe(issuer, clientID, clientSecret string) *Server {
	s.Env = append(s.Env, "SUTLER_OIDC_ISSUER="+issuer, "SUTLER_OIDC_CLIENT_ID="+clientID, "SUTLER_OIDC_CLIENT_SECRET="+clientSecret)
	s.Serve = true
	return s
}

// ChoosePort fixes the address before the start, as a redirect URI needs.
func (s *Server) ChoosePort() *Server {
	l, _, err := listen.Loopback(s.T.Context(), filepath.Join(s.Scratch, "port"))
	Must(s.T, err)
	Must(s.T, l.Close())
	s.URL, s.Repo = "http://"+l.Addr().String(), filepath.Join(s.Data, "repo.git")
	return s
}

// BehindFakeSSO puts `sutler serve` behind a fake identity provider.
func (s *Server) BehindFakeSSO() *Server {
	s.SSO = oidctest.Start(s.T, s.Now)
	for who, groups := range map[string]string{
		Alpha: "ml-alpha", Beta: "ml-beta", Reviewer1: "platform ml-alpha", Reviewer2: "platform", Admin: "platform-admins",
		Auditor: "audit", ProdReviewer: "sre", Newcomer: "canteen",
	} {
		s.SSO.Set(who, InGroups(strings.Fields(groups)...))
	}
	return s.ChoosePort().AsServe(s.SSO.URL, oidctest.ClientID, oidctest.ClientSecret)
}

// MakeTokens has everyone with a role sign in and make an API token.
func (s *Server) MakeTokens() *Server {
	s.Tokens = map[string]string{}
	for _, who := range []string{Alpha, Beta, Reviewer1, Reviewer2, Admin, Auditor, ProdReviewer} {
		s.Tokens[who] = s.SignIn(who).MakeToken("tests", "")
	}
	return s
}
