package notices

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/identity"
)

// mailLife is how long after the identity provider last vouched for someone they are still mailed.
const mailLife = 30 * day

// Audience lists the IDs of those who, by their last known groups, get a notice by mail. Mailbox checks each again as
// the mail is sent. Both serve the dispatcher, and have no actor.
func (s *Service) Audience(ctx context.Context, n request.Notice) ([]string, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	accounts, err := s.store.Accounts(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, account := range accounts {
		if s.getsMail(main, account, n) {
			ids = append(ids, account.ID)
		}
	}
	return ids, nil
}

// Mailbox returns a user's address if the notice is for them at this moment, and otherwise "". confirmed
// is false where their groups are too old to go by, and only a new sign-in could bring fresh ones.
func (s *Service) Mailbox(ctx context.Context, user string, n request.Notice) (address string, confirmed bool, err error) {
	account, err := s.store.Account(ctx, user)
	if err != nil {
		return "", false, err
	}
	_, err = s.users.Actor(ctx, account)
	lapsed := errors.Is(err, identity.ErrLapsed)
	if err != nil && !lapsed {
		return "", false, err
	}
	account, err = s.store.Account(ctx, user) // The identity provider may just have changed it.
	if err != nil {
		return "", false, err
	}
	main, err := s.source.Main()
	if err != nil {
		return "", false, err
	}
	if !s.getsMail(main, account, n) {
		return "", false, nil
	}
	return account.Email, !lapsed, nil
}

func (s *Service) getsMail(main *platform.Snapshot, account store.Account, n request.Notice) bool {
	reachable := account.WantsMail && account.EmailVerified
	issuerAccepted := s.users.FromSSO(account) || !s.users.Lapsed(account)
	recent := s.now().Sub(account.ConfirmedAt) < mailLife
	if !reachable || !issuerAccepted || !recent {
		return false
	}
	a, _ := access.Resolve(account.User, main.Catalog)
	reader := request.Reader{ID: a.ID, Roles: rolesOf(a), Reviews: a.Can(access.Review, n.Resource), Owns: a.InTeam(n.Resource.Team)}
	return (a.Can(access.See, n.Resource) || n.InAudience(a.Roles())) && n.Concerns(reader)
}
