package identity

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// CheckServiceAccounts suspends the accounts whose team is gone, and warns of tokens that expire soon. It has no actor.
func (s *Service) CheckServiceAccounts(ctx context.Context) error {
	accounts, err := s.store.ServiceAccounts(ctx)
	if err != nil || len(accounts) == 0 {
		return err
	}
	c, err := s.catalog() // It is read second, so that it has the team of an account that was made this moment.
	if err != nil {
		return err
	}
	for _, account := range accounts {
		if err := s.suspendIfTeamless(ctx, account, c); err != nil {
			return err
		}
	}
	return s.warnOfExpiry(ctx, c)
}

// suspendIfTeamless records that an account's team is gone. Its tokens then stay off if a team of that name comes back.
func (s *Service) suspendIfTeamless(ctx context.Context, account access.ServiceAccount, c *catalog.Catalog) error {
	if c.HasTeam(account.Team) || !account.Suspended.IsZero() {
		return nil
	}
	announced, err := s.store.ReadSetting(ctx, store.MainSetting)
	if err != nil {
		return err
	}
	if announced != "" && !s.users.Source.Has(announced) {
		return nil // This node has failed to fetch the newest main, which may have the team.
	}
	entry := serviceEntry(request.Act{At: s.now()}, audit.SuspendServiceAccount, account, "Its team is no longer in sutler.hcl.")
	err = s.store.SuspendServiceAccount(ctx, account.ID, entry)
	if errors.Is(err, store.ErrNotFound) {
		return nil // Another call has just suspended or deleted it.
	}
	return err
}

// warnOfExpiry tells each team, once, of a token that has been used and that expires soon.
func (s *Service) warnOfExpiry(ctx context.Context, c *catalog.Catalog) error {
	tokens, err := s.store.ServiceTokens(ctx)
	if err != nil {
		return err
	}
	for _, t := range tokens {
		inService := !t.Used.IsZero() && s.whyServiceTokenUnusable(t, c) == ""
		if t.Warned || !inService || !t.ExpiresSoon(s.now()) {
			continue
		}
		words := fmt.Sprintf("The token %s expires on %s. Make a new token, put it in the place of the old one, and then revoke the old one.",
			t.ID, request.EndDate(t.Expires))
		if err := s.store.WarnOfServiceToken(ctx, t.ID, request.TokenNotice(t.Team, t.Account.Name, words, s.now())); err != nil {
			return err
		}
	}
	return nil
}
