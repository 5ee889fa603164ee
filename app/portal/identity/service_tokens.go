package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
)

// maxServiceTokens is the most valid tokens that one service account can have.
const maxServiceTokens = 10

// MakeServiceToken returns the secret of a service account's new token. Its other tokens keep working, so that one can be replaced
// without a gap. As with MakeToken, the same form sent again gets the same secret.
func (s *Service) MakeServiceToken(ctx context.Context, a access.Actor, at ServiceAccountAddress, form TokenForm) (string, error) {
	var secret string
	err := s.withServiceAccount(ctx, a, at, audit.MakeToken, func(ctx context.Context, account access.ServiceAccount) error {
		if err := a.CheckNewServiceToken(account); err != nil {
			return err
		}
		name, days, err := form.nameAndDays()
		if err != nil {
			return err
		}
		act := s.recorder.Act(a)
		token := access.Token{ID: randid.New("tok"), Name: name, Maker: act.By, Team: account.Team, Created: act.At}
		token.Expires = act.At.AddDate(0, 0, days)
		secret, err = s.issueServiceToken(ctx, act, access.ServiceToken{Token: token, Account: account}, form)
		return err
	})
	return secret, err
}

// issueServiceToken stores a checked token and returns its secret, unless the same person's same form has just made one.
func (s *Service) issueServiceToken(ctx context.Context, act request.Act, token access.ServiceToken, form TokenForm) (string, error) {
	all, err := s.store.ServiceTokens(ctx)
	if err != nil {
		return "", err
	}
	valid := slices.DeleteFunc(all, func(t store.ServiceToken) bool { return t.Account.ID != token.Account.ID || !act.At.Before(t.Expires) })
	for _, t := range valid {
		if t.Name != token.Name || t.Maker.ID != act.By.ID || act.At.Sub(t.Created) >= resendWindow {
			continue
		}
		secret := s.tokenSecret(t.ID, form)
		_, err := s.store.ServiceTokenByHash(ctx, hash(secret))
		if !errors.Is(err, store.ErrNotFound) {
			return secret, err
		}
	}
	if len(valid) >= maxServiceTokens {
		return "", fault.Conflict("This service account has %d tokens, which is the limit. Revoke one first.", maxServiceTokens)
	}
	secret := s.tokenSecret(token.ID, form)
	entry := tokenEntry(act, audit.MakeToken, token.Token)
	if err := s.store.SaveServiceToken(ctx, hash(secret), token, forServiceAccount(entry, token.Account.Address())); err != nil {
		return "", err
	}
	return secret, nil
}

func forServiceAccount(entry audit.Entry, address string) audit.Entry {
	entry.Detail += " For the service account " + address + "."
	return entry
}

// serviceTokens lists the tokens of the service accounts that the actor may see, newest first.
func (s *Service) serviceTokens(ctx context.Context, a access.Actor) ([]ListedToken, error) {
	all, err := s.store.ServiceTokens(ctx)
	if err != nil {
		return nil, err
	}
	c, err := s.catalog()
	if err != nil {
		return nil, err
	}
	var list []ListedToken
	for _, t := range all {
		if !a.SeesServiceAccounts(t.Team) {
			continue
		}
		listed := ListedToken{
			Token:          t.Token,
			ServiceAccount: t.Account.Address(),
			Problem:        s.whyServiceTokenUnusable(t, c),
			CanRevoke:      a.CanRevokeServiceToken(t.Account),
		}
		if listed.Problem == "" {
			listed.Warning = s.whyReplace(t, c)
		}
		list = append(list, listed)
	}
	return list, nil
}

// countServiceTokens counts the unexpired tokens by the ID of their maker.
func (s *Service) countServiceTokens(ctx context.Context) (map[string]int, error) {
	all, err := s.store.ServiceTokens(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, t := range all {
		if s.now().Before(t.Expires) {
			counts[t.Maker.ID]++
		}
	}
	return counts, nil
}

func (s *Service) whyServiceTokenUnusable(t store.ServiceToken, c *catalog.Catalog) string {
	switch {
	case !s.now().Before(t.Expires):
		return "Expired"
	case !c.HasTeam(t.Team):
		return "Its team no longer exists"
	case !t.Account.Suspended.IsZero():
		return "Suspended"
	}
	return ""
}

// whyReplace says why a token that works should be replaced, or is "". It goes by the maker's last known groups.
func (s *Service) whyReplace(t store.ServiceToken, c *catalog.Catalog) string {
	maker, _ := access.Resolve(t.MakerAccount.User, c)
	switch {
	case t.MakerAccount.ConfirmedAt.IsZero():
		return "Its maker has lost their access"
	case !maker.InTeam(t.Team):
		return "Its maker has left the team"
	case t.ExpiresSoon(s.now()):
		return "Expires soon"
	}
	return ""
}

// serviceActor is TokenActor for a secret that is no person's token.
func (s *Service) serviceActor(ctx context.Context, secret, address string) (access.Actor, error) {
	t, err := s.store.ServiceTokenByHash(ctx, hash(secret))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return access.Actor{}, fault.Unauthenticated(
			"Send a valid API token in the header Authorization: Bearer <token>. Make one on the portal's page /tokens.")
	case err != nil:
		return access.Actor{}, err
	case !s.now().Before(t.Expires):
		return access.Actor{}, fault.Unauthenticated("This token expired on %s. Make a new one on the portal's page /service-accounts/%s.",
			t.Expires.Format(time.DateOnly), t.Account.Address())
	}
	c, err := s.catalog()
	if err != nil {
		return access.Actor{}, err
	}
	if err := s.suspendIfTeamless(ctx, t.Account, c); err != nil {
		return access.Actor{}, err
	}
	a, err := t.Actor(c)
	if err != nil {
		return access.Actor{}, err
	}
	if s.now().Sub(t.Used) > touchEvery {
		if err := s.store.TouchServiceToken(ctx, t.ID); err != nil {
			return access.Actor{}, fmt.Errorf("note the token's use: %w", err)
		}
	}
	a.Origin = request.Origin{Via: tokenLabel(t.Token) + ", made by " + t.Maker.Name, Address: address}
	return a, nil
}
