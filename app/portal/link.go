package portal

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// A link is for mending a lock-out, not for daily work.
const (
	LinkLife        = 10 * time.Minute
	hostSessionLife = time.Hour
)

// MakeLink returns the secret of a one-time link that signs in an admin. Being able to run it on
// the server's host is the proof: host says who did.
func (p *Portal) MakeLink(ctx context.Context, host request.Act) (secret string, err error) {
	user := access.User{Person: host.By, Issuer: access.HostIssuer, Subject: host.By.Name, Claim: access.Absent}
	user.ID = newID("user")
	if host.By.ID, err = p.Store.SaveUser(ctx, user, nil); err != nil {
		return "", err
	}
	secret = newSecret()
	return secret, p.Store.SaveLink(ctx, hash(secret), host.By.ID, LinkLife, audit.New(host, audit.MakeLink, audit.OK, ""))
}

// UseLink starts a session from a link, and returns the session's secret.
func (p *Portal) UseLink(ctx context.Context, b Browser, secret string) (string, error) {
	id, err := p.Store.UseLink(ctx, hash(secret))
	if errors.Is(err, store.ErrNotFound) {
		entry := audit.New(request.Act{At: p.Now(), Origin: b.origin()}, audit.SignIn, audit.Refused, "With a link that is used, too old or made up.")
		return "", cmp.Or(p.Store.Audit(ctx, entry),
			fault.Unauthenticated("This link has been used, or is older than %s. Run sutler sign-in-link again.", access.Span(LinkLife)))
	}
	if err != nil {
		return "", err
	}
	account, err := p.Store.Account(ctx, id)
	if err != nil {
		return "", err
	}
	return p.startSession(ctx, b, account.User, access.Proof{Browser: true})
}
