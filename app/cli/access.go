package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Searching narrows a list by words.
type Searching struct {
	Search string `short:"q" placeholder:"WORDS" help:"List only the rows that have all these words."`
}

// Tokens is `sutler tokens`.
type Tokens struct {
	List   ListTokens  `cmd:"" default:"withargs" help:"List your tokens and your teams' tokens. Admins and auditors see all tokens."`
	Revoke RevokeToken `cmd:"" help:"Revoke a token. It stops working at once."`
}

// ListTokens is `sutler tokens list`.
type ListTokens struct {
	Searching `embed:""`
	Listing   `embed:""`
}

// Run lists the tokens that the caller may know of.
func (cmd ListTokens) Run(ctx context.Context, t Terminal) error {
	return table[api.Token]{
		header: "ID,NAME,FOR,MADE BY,EXPIRES,PROBLEM",
		row: func(token api.Token) []string {
			holder := cmp.Or(token.ServiceAccount, token.Team, token.Root, "personal use")
			problem := cmp.Or(token.Problem, token.Warning)
			return []string{token.ID, token.Name, holder, token.MadeBy, token.ExpiresAt.Format(time.DateOnly), problem}
		},
		empty: "No token matches.",
	}.list(ctx, t, cmd.Listing, "/tokens?"+api.Query("q", cmd.Search))
}

// RevokeToken is `sutler tokens revoke`.
type RevokeToken struct {
	ID         string `arg:"" predictor:"token" help:"The token's ID from sutler tokens list, such as tok-4kq7xw2mzt."`
	Connection `embed:""`
}

// Run revokes a token.
func (cmd RevokeToken) Run(ctx context.Context, t Terminal) error {
	id := request.CleanName(cmd.ID)
	if !strings.HasPrefix(id, "tok-") { // A secret that was given by mistake must not end up in a URL, and so in logs.
		return fail(ExitInvalid,
			"Give the token's ID, which looks like tok-4kq7xw2mzt, and not its name or its secret. `sutler tokens` lists the IDs.")
	}
	return cmd.perform(ctx, t, itemPath("/tokens", id)+"/revoke", noBody, "Revoked the token "+id+".")
}

// People is `sutler people`.
type People struct {
	List   ListPeople   `cmd:"" default:"withargs" help:"List everyone who has signed in, with their roles."`
	Revoke RevokeAccess `cmd:"" help:"Sign a person out everywhere, and revoke their own tokens."`
}

// ListPeople is `sutler people list`.
type ListPeople struct {
	Searching `embed:""`
	Listing   `embed:""`
}

// Run lists the people.
func (cmd ListPeople) Run(ctx context.Context, t Terminal) error {
	return table[api.Person]{
		header: "ID,NAME,EMAIL,REVOKED,ROLES",
		row: func(p api.Person) []string {
			return []string{p.ID, p.Name, p.Email, yesOrNo(p.Revoked), strings.Join(p.Roles, "; ")}
		},
		empty: "Nobody matches.",
	}.list(ctx, t, cmd.Listing, "/people?"+api.Query("q", cmd.Search))
}

// RevokeAccess is `sutler people revoke`.
type RevokeAccess struct {
	ID         string `arg:"" predictor:"person" help:"The person's ID from sutler people list."`
	Connection `embed:""`
}

// Run ends a person's sign-ins and tokens.
func (cmd RevokeAccess) Run(ctx context.Context, t Terminal) error {
	done := "Signed " + cmd.ID + " out and revoked their tokens. " +
		"To keep them from signing in again, also remove them at the identity provider."
	if err := cmd.perform(ctx, t, itemPath("/people", cmd.ID)+"/revoke", noBody, done); err != nil {
		return err
	}
	// The call fails if admins have revoked their own access. The revocation has succeeded all the same.
	people, _ := ask[[]api.Person](ctx, t, cmd.Connection, call{path: "/people?" + api.Query("q", cmd.ID)})
	if len(people) == 0 || people[0].ServiceTokens == 0 {
		return nil
	}
	return t.say("They also made tokens for service accounts, and those keep working. To list them: sutler tokens -q %s", people[0].ID)
}
