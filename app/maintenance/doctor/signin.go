package doctor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// SignInSetup is what the checks of signing in look at.
type SignInSetup struct {
	Settings oidc.Settings
	// CallbackURL is the redirect URI that the identity provider has to know.
	CallbackURL string
	// Store is nil before the first start, and Main if the platform repo cannot be read.
	Store *store.Store
	Main  *platform.Snapshot
}

// signInCheck compares sutler.hcl with the people who have signed in.
type signInCheck struct {
	*Report
	sso         *oidc.Provider
	product     oidc.Product
	callbackURL string
	store       *store.Store
	catalog     *catalog.Catalog
	// users are those of the identity provider that is configured now, as it last described them.
	users []access.User
}

// SignIn checks that people can sign in, that they get the roles in sutler.hcl, and that some of them can approve.
func (r *Report) SignIn(ctx context.Context, setup SignInSetup) {
	sso := r.identityProvider(ctx, setup)
	if sso == nil || setup.Main == nil || setup.Main.Broken != nil {
		return
	}
	c := signInCheck{
		Report: r, sso: sso, product: sso.Product(), callbackURL: setup.CallbackURL, store: setup.Store, catalog: setup.Main.Catalog,
	}
	if setup.Store != nil {
		accounts, err := setup.Store.Accounts(ctx)
		if err != nil {
			r.Fail("groups", err.Error(), "Check the database, and run this again.")
			return
		}
		for _, account := range accounts {
			if refused := account.ConfirmedAt.IsZero(); account.Issuer == sso.Issuer() && !refused {
				c.users = append(c.users, account.User)
			}
		}
	}
	c.placeholders()
	if len(c.users) == 0 {
		r.Warn("groups", "Nobody has signed in yet, so it is not known whether the groups in sutler.hcl give anyone a role.",
			"Have an admin, the reviewers and a member of a team sign in. Then run this again.")
	} else {
		c.groups()
		c.members()
	}
	for _, environment := range c.catalog.Environments {
		c.approvals(environment)
		c.approvers(&environment)
		c.demands(ctx, environment)
	}
}

// identityProvider returns nil if the settings are not valid.
func (r *Report) identityProvider(ctx context.Context, setup SignInSetup) *oidc.Provider {
	advice := "Register " + setup.CallbackURL + " with your identity provider, and set SUTLER_OIDC_ISSUER, " +
		"SUTLER_OIDC_CLIENT_ID and SUTLER_OIDC_CLIENT_SECRET. The issuer is the URL before /.well-known/openid-configuration."
	sso, err := oidc.New(setup.Settings, setup.CallbackURL, time.Now)
	if err != nil {
		r.Fail("sign-in", err.Error(), advice)
		return nil
	}
	if err := sso.Discover(ctx); err != nil {
		r.Fail("sign-in", err.Error(), advice)
		return sso
	}
	register := "The client's redirect URI must be " + setup.CallbackURL
	if back := sso.ReturnURL(); back != "" {
		register += "\nIts sign-out redirect URI must be " + back
	}
	accepted, err := sso.TryClient(ctx)
	switch {
	case errors.Is(err, oidc.ErrClientRefused):
		r.Fail("sign-in", "Nobody can sign in, because "+err.Error()+".", "Copy the client ID and a valid secret from the identity provider.")
	case err != nil:
		r.Fail("sign-in", "The client ID and secret could not be tried: "+err.Error()+".",
			"Check that this host can reach the identity provider's token endpoint.")
	case accepted:
		r.OK("sign-in", "%s answers, and accepts the client ID and secret.\n%s", sso.Issuer(), register)
	default:
		r.OK("sign-in", "%s answers. Only a sign-in can show whether it accepts the client ID and secret.\n%s", sso.Issuer(), register)
	}
	if sso.Product().CannotSignOut {
		r.Warn("sign-in", "The identity provider offers no way to sign out, so people are signed out of Sutler only.",
			"Remove SUTLER_OIDC_SIGN_OUT.")
	}
	return sso
}

// countUsers counts those who have signed in and match.
func (c signInCheck) countUsers(matches func(access.User) bool) int {
	return len(slices.DeleteFunc(slices.Clone(c.users), func(u access.User) bool { return !matches(u) }))
}
