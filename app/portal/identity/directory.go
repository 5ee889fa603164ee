package identity

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Lifetimes bound how long a sign-in and its groups are trusted. Each is a flag and an environment variable.
type Lifetimes struct {
	SessionIdle   time.Duration `env:"SUTLER_SESSION_IDLE" default:"2h" help:"A sign-in ends after this long without use."`
	SessionLife   time.Duration `env:"SUTLER_SESSION_LIFE" default:"12h" help:"A sign-in ends this long after it began."`
	GroupsRecheck time.Duration `env:"SUTLER_GROUPS_RECHECK" default:"10m" help:"Groups older than this are fetched again from the identity provider before they are used."`
}

// Directory works out what a user may do at this moment, from their groups and from sutler.hcl on main. It depends on no
// other part of the portal, so the worker can ask it for reviewers. One process should have one Directory.
type Directory struct {
	Store  *store.Store
	Source *platform.Source
	// SSO is nil on a demo that has no single sign-on.
	SSO *oidc.Provider
	// Keys encrypts the refresh tokens with which groups are fetched again.
	Keys *keys.Ring
	// Demo lets the demo's accounts in.
	Demo bool
	Lifetimes
	Now    func() time.Time
	Logger *slog.Logger

	rechecks singleflight.Group
	// recheckPauses holds, by user ID, the time until which a failed recheck is not tried again.
	recheckPauses sync.Map
}

// ErrLapsed means that an account's groups are too old to use, and that only a new sign-in can bring fresh ones.
var ErrLapsed = errors.New("the account's groups are out of date")

// Actor returns the account's user with their roles, or ErrLapsed. It fetches their groups again if they are too old.
func (d *Directory) Actor(ctx context.Context, account store.Account) (access.Actor, error) {
	if d.needsRecheck(account) {
		fresh, err := d.recheckOnce(ctx, account)
		if err != nil {
			return access.Actor{}, err
		}
		account = fresh
	}
	if d.Lapsed(account) {
		return access.Actor{}, ErrLapsed
	}
	a, _, err := d.resolve(account.User)
	return a, err
}

// FromSSO reports whether the account comes from the identity provider that is configured now.
func (d *Directory) FromSSO(account store.Account) bool {
	return d.SSO != nil && account.Issuer == d.SSO.Issuer()
}

// Lapsed reports that the account's groups can neither be used nor fetched again.
func (d *Directory) Lapsed(account store.Account) bool {
	switch {
	case d.FromSSO(account):
		return account.Refresh == nil && d.Now().Sub(account.ConfirmedAt) >= d.SessionLife
	case account.Issuer == access.HostIssuer:
		return false
	case account.Issuer == access.DemoIssuer:
		return !d.Demo
	}
	return true
}

// resolve works the roles out from the user's last known groups. Nothing is cached, so a change to sutler.hcl takes effect at once.
func (d *Directory) resolve(u access.User) (access.Actor, []access.Grant, error) {
	main, err := d.Source.Main()
	if err != nil {
		return access.Actor{}, nil, err
	}
	a, grants := access.Resolve(u, main.Catalog)
	return a, grants, nil
}

// Approver returns the user with that verified address, and their roles, if the request asks for their approval at this moment.
// Otherwise it returns the zero Person, as it does if an admin has revoked their access since their review was given.
func (d *Directory) Approver(ctx context.Context, email string, given time.Time, r *request.Request) (request.Person, []string, error) {
	a, err := d.findByEmail(ctx, email, func(a access.Actor) bool { return a.CanOn(access.Decide, r) })
	if err != nil || a.ID == "" {
		return request.Person{}, nil, err
	}
	account, err := d.Store.Account(ctx, a.ID)
	if err != nil || account.RevokedSince(given) {
		return request.Person{}, nil, err
	}
	return a.Person, a.RolesOn(r.Resource), nil
}

// RolesOf returns the roles that the giver of an approval has for a request, by sutler.hcl as it is now and by their last known
// groups. With confirm, groups that are old are fetched again first. They have no role if an admin has revoked their access since.
//
// Groups that cannot be fetched, for want of a refresh token, still count: otherwise no approval would outlast its giver's sign-in.
// A provider that refuses may have disabled the person, or only ended their session, and does not say which. That voids the approval
// only where the request has requirements, since a company that writes none may well use refresh tokens that end with the session.
func (d *Directory) RolesOf(ctx context.Context, given request.Approval, r *request.Request, confirm bool) ([]string, error) {
	account, err := d.Store.Account(ctx, given.By.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if confirm && d.needsRecheck(account) {
		account, err = d.recheckOnce(ctx, account)
		if err != nil {
			return nil, err
		}
	}
	refused := confirm && account.ConfirmedAt.IsZero() && r.Review().HasRequirements()
	if refused || account.RevokedSince(given.At) {
		return nil, nil
	}
	a, _, err := d.resolve(account.User)
	return a.RolesOn(r.Resource), err
}

// Commenter returns the reviewer whom sutler.hcl ties to a login on the forge. The actor has no proof of a sign-in.
func (d *Directory) Commenter(ctx context.Context, login string) (access.Actor, error) {
	main, err := d.Source.Main()
	if err != nil {
		return access.Actor{}, err
	}
	var a access.Actor
	if email := main.Catalog.ForgeAccount(login); email != "" {
		a, err = d.findByEmail(ctx, email, func(a access.Actor) bool { return len(a.Reviews) > 0 })
		if err != nil {
			return access.Actor{}, err
		}
	}
	a.Origin = request.Origin{Via: "a comment by " + login + " on the forge"}
	if a.ID == "" {
		return a, fault.Forbidden("A comment counts only from a platform reviewer who is named in `forge_accounts`, and has signed in to Sutler.")
	}
	return a, nil
}

// findByEmail returns the first user with that verified address whom accept takes, or the zero Actor.
func (d *Directory) findByEmail(ctx context.Context, email string, accept func(access.Actor) bool) (access.Actor, error) {
	accounts, err := d.Store.Accounts(ctx)
	if err != nil {
		return access.Actor{}, err
	}
	for _, account := range accounts {
		if !account.EmailVerified || settings.CleanEmail(account.Email) != email {
			continue
		}
		a, err := d.Actor(ctx, account)
		if errors.Is(err, ErrLapsed) {
			continue
		}
		if err != nil {
			return access.Actor{}, err
		}
		if accept(a) && settings.CleanEmail(a.Email) == email { // A recheck may just have changed the address.
			return a, nil
		}
	}
	return access.Actor{}, nil
}
