package api

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/identity"
)

// Token is an API token, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	MadeBy    string    `json:"made_by"`
	Team      string    `json:"team,omitempty" doc:"Only in a team's token, which can only read, and in a service account's."`
	Root      string    `json:"root,omitempty" doc:"Only in an external applier's token: the root module that it reports on."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	UsedAt    time.Time `json:"used_at,omitzero" doc:"About when it was last used. It is left out if it never was."`
	Problem   string    `json:"problem,omitempty" doc:"Why the token does not work now."`
	CanRevoke bool      `json:"can_revoke"`

	ServiceAccount string `json:"service_account,omitempty" doc:"Only in a service account's token: that account, as TEAM/NAME."`
	Warning        string `json:"warning,omitempty" doc:"Why a service account's token should be replaced, although it works."`
}

// Person is someone who has signed in.
type Person struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Email      string    `json:"email"`
	Groups     []string  `json:"groups" doc:"The groups that the identity provider last reported."`
	Roles      []string  `json:"roles" doc:"The roles that follow from those groups, in words."`
	SignedInAt time.Time `json:"signed_in_at,omitzero"`
	Revoked    bool      `json:"revoked" doc:"True from when an admin revokes their access until they sign in again."`

	ServiceTokens int `json:"service_tokens,omitempty" doc:"How many valid tokens of service accounts they made. Revoking their access leaves these."`
}

type wordsInput struct {
	Words string `query:"q" doc:"Words to search for. A result has all of them."`
	Page  int    `query:"page" minimum:"1" default:"1"`
}

type tokenInput struct {
	ID string `path:"token" doc:"The token's ID, and not its secret."`
}

type personInput struct {
	ID string `path:"user"`
}

// accessRoutes has no route that makes a token. With one, a stolen token could replace itself, and so outlive its end and its revocation.
func (s *server) accessRoutes() {
	route(s, get("list-tokens", "/tokens", "List the API tokens that you can see"), personal(s.tokens))
	route(s, post("revoke-token", "/tokens/{token}/revoke", "Revoke an API token"), personal(s.revokeToken))
	route(s, get("list-people", "/people", "List everyone who has signed in"), s.people)
	route(s, post("revoke-access", "/people/{user}/revoke", "Sign a person out everywhere, and revoke their own tokens"), s.revokeAccess)
}

func (s *server) tokens(ctx context.Context, a access.Actor, in *wordsInput) (*pageOutput[Token], error) {
	list, err := s.portal.Identity.FindTokens(ctx, a, in.Words, in.Page)
	if err != nil {
		return nil, err
	}
	return numberedPage(list, in.Page, tokenOf, s.pageLink("/tokens", Filter{Words: in.Words})), nil
}

func tokenOf(t identity.ListedToken) Token {
	return Token{
		ID:        t.ID,
		Name:      t.Name,
		MadeBy:    t.Maker.Name,
		Team:      t.Team,
		Root:      string(t.Root),
		CreatedAt: t.Created.UTC(),
		ExpiresAt: t.Expires.UTC(),
		UsedAt:    t.Used.UTC(),
		Problem:   t.Problem,
		CanRevoke: t.CanRevoke,

		ServiceAccount: t.ServiceAccount,
		Warning:        t.Warning,
	}
}

func (s *server) revokeToken(ctx context.Context, a access.Actor, in *tokenInput) (*struct{}, error) {
	return nil, s.portal.Identity.RevokeToken(ctx, a, request.CleanName(in.ID))
}

func (s *server) people(ctx context.Context, a access.Actor, in *wordsInput) (*pageOutput[Person], error) {
	list, err := s.portal.Identity.People(ctx, a, in.Words, in.Page)
	if err != nil {
		return nil, err
	}
	return numberedPage(list, in.Page, personOf, s.pageLink("/people", Filter{Words: in.Words})), nil
}

func personOf(p identity.Profile) Person {
	person := Person{
		ID:         p.ID,
		Name:       p.Name,
		Email:      p.Email,
		Groups:     orEmpty(p.Groups),
		Roles:      []string{},
		SignedInAt: p.SignedIn.UTC(),
		Revoked:    p.Revoked,

		ServiceTokens: p.ServiceTokens,
	}
	for _, grant := range p.Grants {
		person.Roles = append(person.Roles, grant.Role)
	}
	return person
}

func (s *server) revokeAccess(ctx context.Context, a access.Actor, in *personInput) (*struct{}, error) {
	return nil, s.portal.Identity.RevokeAccess(ctx, a, request.CleanName(in.ID))
}
