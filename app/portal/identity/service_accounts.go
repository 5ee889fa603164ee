package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// maxServiceAccounts is the most that one team can have.
const maxServiceAccounts = 50

// ServiceAccountAddress names a service account, as typed.
type ServiceAccountAddress struct{ Team, Name string }

func (at ServiceAccountAddress) clean() ServiceAccountAddress {
	return ServiceAccountAddress{Team: request.CleanName(at.Team), Name: request.CleanName(at.Name)}
}

// ServiceAccount is a service account as one person sees it.
type ServiceAccount struct {
	access.ServiceAccount
	Tokens []ListedToken
	// TeamGone is true while sutler.hcl lacks its team.
	TeamGone             bool
	CanManage, CanDelete bool
}

// Problem says why none of the account's tokens works now, or is "".
func (s ServiceAccount) Problem() string {
	switch {
	case s.TeamGone:
		return "Its team no longer exists"
	case !s.Suspended.IsZero():
		return "Suspended"
	case !slices.ContainsFunc(s.Tokens, func(t ListedToken) bool { return t.Problem == "" }):
		return "No valid token"
	}
	return ""
}

// HasTokenToReplace reports whether one of the account's tokens has a warning.
func (s ServiceAccount) HasTokenToReplace() bool {
	return slices.ContainsFunc(s.Tokens, func(t ListedToken) bool { return t.Warning != "" })
}

// ServiceAccounts returns a page of the accounts that the actor may see. The words may be from an account's address, ID or
// description, or the name or ID of someone who made one of its tokens.
func (s *Service) ServiceAccounts(ctx context.Context, a access.Actor, words string, page int) (listing.Paged[ServiceAccount], error) {
	var none listing.Paged[ServiceAccount]
	if err := a.CheckPersonal(); err != nil {
		return none, err
	}
	if err := listing.CheckLength(words); err != nil {
		return none, err
	}
	all, err := s.store.ServiceAccounts(ctx)
	if err != nil {
		return none, err
	}
	visible := slices.DeleteFunc(all, func(account access.ServiceAccount) bool { return !a.SeesServiceAccounts(account.Team) })
	list, err := s.describeServiceAccounts(ctx, a, visible...)
	if err != nil {
		return none, err
	}
	matches := listing.Matcher(words)
	list = slices.DeleteFunc(list, func(account ServiceAccount) bool {
		parts := []string{account.ID, account.Address(), account.Description}
		for _, t := range account.Tokens {
			parts = append(parts, t.ID, t.Maker.ID, t.Maker.Name)
		}
		return !matches(parts...)
	})
	return listing.Paginate(list, page), nil
}

// ServiceAccount returns one account with its tokens.
func (s *Service) ServiceAccount(ctx context.Context, a access.Actor, at ServiceAccountAddress) (ServiceAccount, error) {
	account, err := s.findServiceAccount(ctx, a, at)
	if err != nil {
		return ServiceAccount{}, err
	}
	list, err := s.describeServiceAccounts(ctx, a, account)
	if err != nil {
		return ServiceAccount{}, err
	}
	return list[0], nil
}

func (s *Service) findServiceAccount(ctx context.Context, a access.Actor, at ServiceAccountAddress) (access.ServiceAccount, error) {
	if err := a.CheckPersonal(); err != nil {
		return access.ServiceAccount{}, err
	}
	at = at.clean()
	if !a.SeesServiceAccounts(at.Team) || !request.ValidName(at.Team) || !request.ValidName(at.Name) {
		return access.ServiceAccount{}, access.ErrNotFound()
	}
	account, err := s.store.ServiceAccount(ctx, at.Team, at.Name)
	return account, lookup.NotFound(err)
}

func (s *Service) describeServiceAccounts(
	ctx context.Context, a access.Actor, accounts ...access.ServiceAccount,
) ([]ServiceAccount, error) {
	c, err := s.catalog()
	if err != nil {
		return nil, err
	}
	tokens, err := s.serviceTokens(ctx, a)
	if err != nil {
		return nil, err
	}
	byAccount := map[string][]ListedToken{}
	for _, t := range tokens {
		byAccount[t.ServiceAccount] = append(byAccount[t.ServiceAccount], t)
	}
	var list []ServiceAccount
	for _, account := range accounts {
		list = append(list, ServiceAccount{
			ServiceAccount: account,
			Tokens:         byAccount[account.Address()],
			TeamGone:       !c.HasTeam(account.Team),
			CanManage:      a.CheckManageServiceAccounts(account.Team) == nil,
			CanDelete:      a.CheckDeleteServiceAccount(account) == nil,
		})
	}
	return list, nil
}

func (s *Service) catalog() (*catalog.Catalog, error) {
	main, err := s.users.Source.Main()
	if err != nil {
		return nil, err
	}
	return main.Catalog, nil
}

// CreateServiceAccount makes an account that has no token yet.
func (s *Service) CreateServiceAccount(
	ctx context.Context, a access.Actor, at ServiceAccountAddress, form ServiceAccountForm,
) (ServiceAccount, error) {
	at = at.clean()
	if err := a.CheckManageServiceAccounts(at.Team); err != nil {
		return ServiceAccount{}, s.recorder.IfRefused(ctx, a, audit.CreateServiceAccount, err, onServiceAccount(at))
	}
	c, err := s.catalog()
	if err != nil {
		return ServiceAccount{}, err
	}
	blank := access.ServiceAccount{ID: randid.New(request.ServiceAccountPrefix), Team: at.Team, Name: at.Name, Made: s.recorder.Act(a)}
	account, err := form.applyTo(blank, c)
	if err != nil {
		return ServiceAccount{}, err
	}
	err = s.store.WithMutex(ctx, serviceMutex(at.Team), func(ctx context.Context) error { return s.addServiceAccount(ctx, account) })
	if err != nil {
		return ServiceAccount{}, err
	}
	return s.ServiceAccount(ctx, a, at)
}

func (s *Service) addServiceAccount(ctx context.Context, account access.ServiceAccount) error {
	all, err := s.store.ServiceAccounts(ctx)
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(all, func(other access.ServiceAccount) bool { return other.Team != account.Team })
	if len(own) >= maxServiceAccounts {
		return fault.Conflict("Team %s has %d service accounts, which is the limit. Delete one first.", account.Team, maxServiceAccounts)
	}
	err = s.store.CreateServiceAccount(ctx, account, serviceEntry(account.Made, audit.CreateServiceAccount, account, grantsOf(account)))
	if errors.Is(err, store.ErrServiceAccountName) {
		return fault.Taken("Team %s has a service account named %s. Choose another name.", account.Team, account.Name)
	}
	return err
}

// ChangeServiceAccount changes what the form names, for the account's existing tokens too.
func (s *Service) ChangeServiceAccount(
	ctx context.Context, a access.Actor, at ServiceAccountAddress, form ServiceAccountForm,
) (ServiceAccount, error) {
	err := s.withServiceAccount(ctx, a, at, audit.ChangeServiceAccount, func(ctx context.Context, before access.ServiceAccount) error {
		if err := a.CheckManageServiceAccounts(before.Team); err != nil {
			return err
		}
		c, err := s.catalog()
		if err != nil {
			return err
		}
		after, err := form.applyTo(before, c)
		if err != nil {
			return err
		}
		if grantsOf(after) == grantsOf(before) && after.Description == before.Description {
			return nil
		}
		detail := "Now: " + grantsOf(after) + " Before: " + grantsOf(before)
		return s.store.UpdateServiceAccount(ctx, after, serviceEntry(s.recorder.Act(a), audit.ChangeServiceAccount, after, detail))
	})
	if err != nil {
		return ServiceAccount{}, err
	}
	return s.ServiceAccount(ctx, a, at)
}

// ResumeServiceAccount lets a suspended account's tokens work again. For any other account it does nothing.
func (s *Service) ResumeServiceAccount(ctx context.Context, a access.Actor, at ServiceAccountAddress) error {
	return s.withServiceAccount(ctx, a, at, audit.ResumeServiceAccount, func(ctx context.Context, account access.ServiceAccount) error {
		if err := a.CheckManageServiceAccounts(account.Team); err != nil {
			return err
		}
		if account.Suspended.IsZero() {
			return nil
		}
		entry := serviceEntry(s.recorder.Act(a), audit.ResumeServiceAccount, account, grantsOf(account))
		return s.store.ResumeServiceAccount(ctx, account.ID, entry)
	})
}

// DeleteServiceAccount ends an account and its tokens. Its open requests stay with its team.
func (s *Service) DeleteServiceAccount(ctx context.Context, a access.Actor, at ServiceAccountAddress) error {
	return s.withServiceAccount(ctx, a, at, audit.DeleteServiceAccount, func(ctx context.Context, account access.ServiceAccount) error {
		if err := a.CheckDeleteServiceAccount(account); err != nil {
			return err
		}
		entry := serviceEntry(s.recorder.Act(a), audit.DeleteServiceAccount, account, "Its tokens are revoked.")
		return s.store.DeleteServiceAccount(ctx, account.ID, entry)
	})
}

// withServiceAccount calls do with an account that the actor may see, while nobody else changes it. It logs a refusal.
func (s *Service) withServiceAccount(
	ctx context.Context, a access.Actor, at ServiceAccountAddress, action audit.Action,
	do func(context.Context, access.ServiceAccount) error,
) error {
	refuse := func(err error) error { return s.recorder.IfRefused(ctx, a, action, err, onServiceAccount(at.clean())) }
	found, err := s.findServiceAccount(ctx, a, at) // Typed text must not name a mutex, since none is ever forgotten.
	if err != nil {
		return refuse(err)
	}
	return refuse(s.store.WithMutex(ctx, serviceMutex(found.Team), func(ctx context.Context) error {
		account, err := s.findServiceAccount(ctx, a, at)
		if err != nil {
			return err
		}
		return do(ctx, account)
	}))
}

func serviceMutex(team string) string { return "change the service accounts of " + team }

// grantsOf says, for the audit log, all that the account's settings allow.
func grantsOf(account access.ServiceAccount) string {
	if account.MembersMakeTokens {
		return account.Rights() + " Every member may make its tokens."
	}
	return account.Rights()
}

func serviceEntry(act request.Act, action audit.Action, account access.ServiceAccount, detail string) audit.Entry {
	entry := audit.New(act, action, audit.OK, fmt.Sprintf("%s (%s). %s", account.ID, account.Address(), detail))
	entry.Team = account.Team
	return entry
}

// onServiceAccount names the account of a refused attempt, unless what was typed cannot be the address of one.
func onServiceAccount(at ServiceAccountAddress) auditlog.Subject {
	return func(e audit.Entry) audit.Entry {
		if request.ValidName(at.Team) && request.ValidName(at.Name) {
			e.Team = at.Team
			e.Detail = "Service account " + at.Team + "/" + at.Name + ". " + e.Detail
		}
		return e
	}
}
