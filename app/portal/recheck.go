package portal

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// actor is behind every session and token. It never uses groups that are older than they may be,
// and answers with lapsed where only a new sign-in can bring fresh ones.
func (p *Portal) actor(ctx context.Context, account store.Account, lapsed error) (a access.Actor, err error) {
	if p.fromSSO(account) && account.Refresh != nil && p.Now().Sub(account.Vouched) >= p.GroupsRecheck {
		if account, err = p.recheckOnce(ctx, account); err != nil {
			return a, err
		}
	}
	if p.lapsed(account) {
		return a, lapsed
	}
	a, _, err = p.resolve(account.User)
	return a, err
}

func (p *Portal) fromSSO(account store.Account) bool {
	return p.SSO != nil && account.Issuer == p.SSO.Issuer()
}

// lapsed reports that the account's groups cannot be used, nor fetched again.
func (p *Portal) lapsed(account store.Account) bool {
	if p.fromSSO(account) {
		return account.Refresh == nil && p.Now().Sub(account.Vouched) >= p.SessionLife
	}
	return account.Issuer != access.HostIssuer && (account.Issuer != access.DemoIssuer || !p.Demo)
}

// resolve works the roles out on every call, so a change to sutler.hcl takes effect at once.
func (p *Portal) resolve(u access.User) (access.Actor, []access.Grant, error) {
	main, err := p.Source.Main()
	if err != nil {
		return access.Actor{}, nil, err
	}
	a, grants := access.Resolve(u, main.Catalog)
	return a, grants, nil
}

// recheckPause keeps open pages, which poll, from hammering a provider that is in trouble.
const recheckPause = 5 * time.Second

// recheckOnce lets one call ask for all that wait, and finish though its caller hangs up: a provider
// may take a refresh token that is used twice for a stolen one.
func (p *Portal) recheckOnce(ctx context.Context, stale store.Account) (store.Account, error) {
	if until, failed := p.recheckPauses.Load(stale.ID); failed && p.Now().UnixNano() < until.(int64) {
		return stale, errProviderDown()
	}
	ctx = context.WithoutCancel(ctx)
	_, err, _ := p.rechecks.Do(stale.ID, func() (any, error) {
		return nil, p.Store.Exclusively(ctx, "recheck "+stale.ID, func(ctx context.Context) error {
			now, err := p.Store.Account(ctx, stale.ID)
			if err == nil && now.Vouched.Equal(stale.Vouched) {
				err = p.recheck(ctx, now)
			}
			return err
		})
	})
	if err != nil {
		return stale, err
	}
	return p.Store.Account(ctx, stale.ID)
}

func (p *Portal) recheck(ctx context.Context, old store.Account) error {
	refresh, err := p.Keys.Decrypt(refreshOwner(old.User), old.Refresh)
	if err != nil {
		return err
	}
	answer, cause := p.SSO.Recheck(ctx, old.Subject, string(refresh))
	next, act := old, request.Act{By: old.Person, At: p.Now()}
	next.Refresh = p.sealRefresh(old.User, answer.Refresh)
	switch {
	case errors.Is(cause, oidc.ErrRefused):
		next.Refresh, next.Vouched = nil, time.Time{}
		return p.Store.Revise(ctx, old.Vouched, next,
			audit.New(act, audit.Recheck, audit.Refused, "Signed out, with tokens paused until the next sign-in. Cause: "+cause.Error()+"."))
	case cause != nil:
		p.recheckPauses.Store(old.ID, p.Now().Add(recheckPause).UnixNano())
		return cmp.Or(p.Store.Revise(ctx, old.Vouched, next), p.providerDown(ctx, cause))
	}
	next.User, next.Vouched = answer.User, p.Now()
	next.ID = old.ID
	_, had, err := p.resolve(old.User)
	_, has, _ := p.resolve(next.User)
	var entries []audit.Entry
	if before, after := describeGrants(had), describeGrants(has); before != after {
		entries = append(entries, audit.New(act, audit.Recheck, audit.OK, "Roles were: "+before+". They are now: "+after+"."))
	}
	return errors.Join(err, p.Store.Revise(ctx, old.Vouched, next, entries...))
}

func describeGrants(grants []access.Grant) string {
	var roles []string
	for _, grant := range grants {
		roles = append(roles, grant.Role+" (through "+strings.Join(grant.Through, ", ")+")")
	}
	return cmp.Or(strings.Join(roles, "; "), "none")
}
