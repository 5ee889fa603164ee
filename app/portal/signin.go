package portal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/store"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 12 * time.Hour

// StartSession signs in a user whom the identity provider has vouched for, and returns the cookie's value.
func (p *Portal) StartSession(ctx context.Context, u access.User) (string, error) {
	return p.issue(ctx, store.SessionToken, u, SessionLife)
}

// IssueAPIToken returns a token that acts as the user. Only its hash is kept.
func (p *Portal) IssueAPIToken(ctx context.Context, u access.User, life time.Duration) (string, error) {
	return p.issue(ctx, store.APIToken, u, life)
}

func (p *Portal) issue(ctx context.Context, kind store.TokenKind, u access.User, life time.Duration) (string, error) {
	u.ID = newID("user")
	id, err := p.Store.SaveUser(ctx, u)
	if err != nil {
		return "", err
	}
	token := "sutler_" + rand.Text()
	return token, p.Store.SaveToken(ctx, kind, hash(token), id, life)
}

// EndSession signs a browser out.
func (p *Portal) EndSession(ctx context.Context, token string) error {
	return p.Store.DeleteToken(ctx, hash(token))
}

// SessionActor returns who is behind a session cookie.
func (p *Portal) SessionActor(ctx context.Context, token string) (access.Actor, error) {
	return p.actor(ctx, store.SessionToken, token, "You are not signed in any more. Sign in, then go back and try again.")
}

// TokenActor returns who is behind an API token.
func (p *Portal) TokenActor(ctx context.Context, token string) (access.Actor, error) {
	return p.actor(ctx, store.APIToken, token, "Send a valid API token in the header Authorization: Bearer <token>.")
}

// actor works the roles out on every call, so a change to sutler.hcl takes effect at once.
func (p *Portal) actor(ctx context.Context, kind store.TokenKind, token, refusal string) (access.Actor, error) {
	user, err := p.Store.TokenUser(ctx, kind, hash(token))
	if errors.Is(err, store.ErrNotFound) || err == nil && user.Issuer != p.Issuer {
		return access.Actor{}, fault.Unauthenticated("%s", refusal)
	}
	if err != nil {
		return access.Actor{}, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return access.Actor{}, err
	}
	return access.Resolve(user, main.Catalog), nil
}

func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
