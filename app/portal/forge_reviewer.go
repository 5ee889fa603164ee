package portal

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/request"
)

var errLapsed = errors.New("the account's groups are out of date")

// Reviewer returns the user with that verified address if they may review the resource at this
// moment, and otherwise the zero Person. Their groups are as fresh as a session's would be.
func (p *Portal) Reviewer(ctx context.Context, email string, id request.ResourceID) (request.Person, error) {
	accounts, err := p.Store.Accounts(ctx)
	for _, account := range accounts {
		if !account.EmailVerified || catalog.CleanEmail(account.Email) != email {
			continue
		}
		switch a, err := p.actor(ctx, account, errLapsed); {
		case errors.Is(err, errLapsed):
		case err != nil:
			return request.Person{}, err
		case a.Can(access.Review, id) && catalog.CleanEmail(a.Email) == email:
			return a.Person, nil
		}
	}
	return request.Person{}, err
}
