package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Profile is what Sutler knows of a person, and the roles that follow from it.
type Profile struct {
	access.User
	Grants []access.Grant
	// Vouched is when the identity provider last confirmed their groups.
	Vouched, SignedIn time.Time
	// Lapsed is true while only a new sign-in can make their roles count again.
	Lapsed bool
	// Revoked is true from when an admin ends their sign-ins and tokens until they sign in again. Only People sets it.
	Revoked bool
	// ServiceTokens counts the unexpired tokens of service accounts that they made. Only People sets it.
	ServiceTokens int
	// GroupsClaim and GroupsLife say where the groups come from and how long they are trusted. They
	// are zero for a user who is not the identity provider's.
	GroupsClaim string
	GroupsLife  time.Duration
	// Rechecked is true if fresh groups can be fetched without a sign-in.
	Rechecked bool
}

// Profile returns the actor's own profile.
func (s *Service) Profile(ctx context.Context, a access.Actor) (Profile, error) {
	account, err := s.store.Account(ctx, a.ID)
	if err != nil {
		return Profile{}, fmt.Errorf("read the actor's account: %w", err)
	}
	return s.users.profile(account)
}

func (d *Directory) profile(account store.Account) (Profile, error) {
	_, grants, err := d.resolve(account.User)
	if err != nil {
		return Profile{}, err
	}
	profile := Profile{User: account.User, Grants: grants, Vouched: account.ConfirmedAt, SignedIn: account.SignedIn, Lapsed: d.Lapsed(account)}
	if !d.FromSSO(account) {
		return profile, nil
	}
	profile.GroupsClaim = d.SSO.GroupsClaim()
	profile.GroupsLife = d.SessionLife
	if account.Refresh != nil {
		profile.Rechecked = true
		profile.GroupsLife = d.GroupsRecheck
	}
	return profile, nil
}

// People lists everyone who has signed in, the latest first. The words may be from a name, an address, a group or a role.
func (s *Service) People(ctx context.Context, a access.Actor, words string, page int) (listing.Paged[Profile], error) {
	var none listing.Paged[Profile]
	if err := a.CheckOversight(); err != nil {
		return none, err
	}
	if err := listing.CheckLength(words); err != nil {
		return none, err
	}
	accounts, err := s.store.Accounts(ctx)
	if err != nil {
		return none, fmt.Errorf("list the accounts: %w", err)
	}
	revoked, err := s.store.RevokedUsers(ctx)
	if err != nil {
		return none, fmt.Errorf("list the revoked users: %w", err)
	}
	serviceTokens, err := s.countServiceTokens(ctx)
	if err != nil {
		return none, err
	}
	matches := listing.Matcher(words)
	var people []Profile
	for _, account := range accounts {
		person, err := s.users.profile(account)
		if err != nil {
			return none, err
		}
		person.Revoked = slices.Contains(revoked, person.ID)
		person.ServiceTokens = serviceTokens[person.ID]
		if matches(person.ID, person.Name, person.Email, strings.Join(person.Groups, " "), describeGrants(person.Grants)) {
			people = append(people, person)
		}
	}
	return listing.Paginate(people, page), nil
}

// RevokeAccess signs a person out everywhere and revokes every token that acts as them. Whether they can sign in again is up to
// the identity provider. The tokens that they made for service accounts stay, so that a team's pipelines outlive its people.
func (s *Service) RevokeAccess(ctx context.Context, a access.Actor, id string) error {
	if err := a.CheckAdmin(); err != nil {
		return s.recorder.IfRefused(ctx, a, audit.RevokeAccess, err)
	}
	if !request.ValidName(id) {
		return access.ErrNotFound()
	}
	account, err := s.store.Account(ctx, id)
	if err != nil {
		return lookup.NotFound(err)
	}
	serviceTokens, err := s.countServiceTokens(ctx)
	if err != nil {
		return err
	}
	detail := "Ended the sign-ins and tokens of " + account.Name + " (" + id + ")."
	if n := serviceTokens[id]; n > 0 {
		detail += fmt.Sprintf(" The tokens that they made for service accounts (%d) keep working.", n)
	}
	return s.store.RevokeAccess(ctx, id, s.recorder.Success(a, audit.RevokeAccess, detail))
}
