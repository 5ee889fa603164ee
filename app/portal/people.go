package portal

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Profile is what Sutler knows of a person, and what it makes of that.
type Profile struct {
	access.User
	Grants            []access.Grant
	Vouched, SignedIn time.Time
	// Lapsed is true while only a new sign-in can make their roles count again.
	Lapsed bool
	// Revoked is true from when an admin ends their sign-ins and tokens until they sign in again. Only People sets it.
	Revoked bool
	// GroupsClaim and GroupsLife say where the groups come from and how long they are trusted. They
	// are zero for a user who is not the identity provider's.
	GroupsClaim string
	GroupsLife  time.Duration
	// Rechecked is true if fresh groups can be fetched without a sign-in.
	Rechecked bool
}

func (p *Portal) profile(account store.Account) (Profile, error) {
	_, grants, err := p.resolve(account.User)
	profile := Profile{User: account.User, Grants: grants, Vouched: account.Vouched, SignedIn: account.SignedIn, Lapsed: p.lapsed(account)}
	if p.fromSSO(account) {
		profile.GroupsClaim, profile.GroupsLife = p.SSO.GroupsClaim(), p.SessionLife
		if profile.Rechecked = account.Refresh != nil; profile.Rechecked {
			profile.GroupsLife = p.GroupsRecheck
		}
	}
	return profile, err
}

// Profile returns the actor's own profile.
func (p *Portal) Profile(ctx context.Context, a access.Actor) (Profile, error) {
	account, err := p.Store.Account(ctx, a.ID)
	if err != nil {
		return Profile{}, err
	}
	return p.profile(account)
}

func contact(c *catalog.Catalog) string {
	switch {
	case c.Contact != "":
		return c.Contact
	case len(c.Admins.Emails) > 0:
		return strings.Join(c.Admins.Emails, " or ")
	case len(c.Admins.Groups) > 0:
		return "someone in the group " + strings.Join(c.Admins.Groups, " or ")
	}
	return "your platform team"
}

// People lists everyone who has signed in, the latest first. The words may be from a name, an address, a group or a role.
func (p *Portal) People(ctx context.Context, a access.Actor, words string, page int) (Paged[Profile], error) {
	if err := cmp.Or(a.CheckOversight(), checkLength(words)); err != nil {
		return Paged[Profile]{}, err
	}
	accounts, err := p.Store.Accounts(ctx)
	if err != nil {
		return Paged[Profile]{}, err
	}
	revoked, err := p.Store.RevokedUsers(ctx)
	if err != nil {
		return Paged[Profile]{}, err
	}
	matches := matcher(words)
	var people []Profile
	for _, account := range accounts {
		person, err := p.profile(account)
		if err != nil {
			return Paged[Profile]{}, err
		}
		person.Revoked = slices.Contains(revoked, person.ID)
		if matches(person.ID, person.Name, person.Email, strings.Join(person.Groups, " "), describeGrants(person.Grants)) {
			people = append(people, person)
		}
	}
	return paged(people, page), nil
}

// RevokeAccess signs a person out everywhere and revokes every token that they made. Whether they
// can sign in again is up to the identity provider.
func (p *Portal) RevokeAccess(ctx context.Context, a access.Actor, id string) error {
	if err := a.CheckAdmin(); err != nil {
		return p.refused(ctx, a, audit.RevokeAccess, err, nil)
	}
	if !request.ValidName(id) {
		return access.ErrNotFound()
	}
	account, err := p.Store.Account(ctx, id)
	if err != nil {
		return hide(err)
	}
	return p.Store.RevokeAccess(ctx, id, audit.New(p.act(a), audit.RevokeAccess, audit.OK, "Ended the sign-ins and tokens of "+account.Name+" ("+id+")."))
}
