package portal

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

var errLapsed = errors.New("the account's groups are out of date")

// withAddress returns the first user with that verified address whom accept takes, or the zero Actor. Their groups are as fresh as a session's would be.
func (p *Portal) withAddress(ctx context.Context, email string, accept func(access.Actor) bool) (access.Actor, error) {
	accounts, err := p.Store.Accounts(ctx)
	for _, account := range accounts {
		if !account.EmailVerified || catalog.CleanEmail(account.Email) != email {
			continue
		}
		switch a, err := p.actor(ctx, account, errLapsed); {
		case errors.Is(err, errLapsed):
		case err != nil:
			return access.Actor{}, err
		case accept(a) && catalog.CleanEmail(a.Email) == email:
			return a, nil
		}
	}
	return access.Actor{}, err
}

// Reviewer returns the user with that verified address if they may review the resource at this moment, and otherwise the zero Person.
func (p *Portal) Reviewer(ctx context.Context, email string, id request.ResourceID) (request.Person, error) {
	a, err := p.withAddress(ctx, email, func(a access.Actor) bool { return a.Can(access.Review, id) })
	return a.Person, err
}

// Commenter returns the reviewer whom sutler.hcl ties to a login on the forge. They have shown no sign-in.
func (p *Portal) Commenter(ctx context.Context, login string) (a access.Actor, err error) {
	main, err := p.Source.Main()
	if err != nil {
		return a, err
	}
	if email := main.Catalog.ForgeAccount(login); email != "" {
		a, err = p.withAddress(ctx, email, func(a access.Actor) bool { return len(a.Reviews) > 0 })
	}
	if err == nil && a.ID == "" {
		err = fault.Forbidden("A comment counts only from a platform reviewer who is named in `forge_accounts`, and has signed in to Sutler.")
	}
	a.Origin = request.Origin{Via: "a comment by " + login + " on the forge"}
	return a, err
}
