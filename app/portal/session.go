package portal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Lifetimes bound how long a sign-in and its groups are trusted. Each is a flag and an environment variable.
type Lifetimes struct {
	SessionIdle   time.Duration `env:"SUTLER_SESSION_IDLE" default:"2h" help:"A sign-in ends after this long without use."`
	SessionLife   time.Duration `env:"SUTLER_SESSION_LIFE" default:"12h" help:"A sign-in ends this long after it began."`
	GroupsRecheck time.Duration `env:"SUTLER_GROUPS_RECHECK" default:"10m" help:"Groups older than this are fetched again from the identity provider before they are used."`
}

// Browser is where a call for a page comes from.
type Browser struct {
	// Session is the secret in its cookie, or "".
	Session string
	Address string
	// Polling is a page updating itself, which does not count as use.
	Polling bool
}

func (b Browser) origin() request.Origin { return request.Origin{Via: "browser", Address: b.Address} }

func newSecret() string { return "sutler_" + rand.Text() }

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// SignInToDemo starts a session for a demo account, and returns its secret.
func (p *Portal) SignInToDemo(ctx context.Context, b Browser, u access.User) (string, error) {
	return p.signIn(ctx, b, oidc.Answer{User: u, Proof: access.Proof{Browser: true}})
}

func (p *Portal) signIn(ctx context.Context, b Browser, answer oidc.Answer) (session string, err error) {
	user := answer.User
	user.ID = newID("user")
	if user.ID, err = p.Store.SaveUser(ctx, user, p.sealRefresh(user, answer.Refresh)); err != nil {
		return "", err
	}
	return p.startSession(ctx, b, user, answer.Proof)
}

// startSession always makes a new secret, so one that was planted in the browser is worth nothing.
func (p *Portal) startSession(ctx context.Context, b Browser, u access.User, proof access.Proof) (string, error) {
	_, grants, err := p.resolve(u)
	if err != nil {
		return "", err
	}
	detail := "Roles: " + describeGrants(grants) + "."
	if !proof.At.IsZero() {
		detail += " Credentials given at " + proof.At.Format(time.RFC3339) + "."
	}
	if proof.ACR != "" {
		detail += " Class: " + proof.ACR + "."
	}
	session := newSecret()
	entry := audit.New(request.Act{By: u.Person, At: p.Now(), Origin: b.origin()}, audit.SignIn, audit.OK, detail)
	if err := p.Store.ForgetSession(ctx, hash(b.Session)); err != nil {
		return "", err
	}
	return session, p.Store.StartSession(ctx, hash(session), u.ID, proof, p.SessionLife, entry)
}

// SignOut ends the browser's session, or all of its user's. It does not need the identity provider to answer.
func (p *Portal) SignOut(ctx context.Context, b Browser, everywhere bool) error {
	session, err := p.session(ctx, b)
	if err != nil {
		return err
	}
	user, detail := "", ""
	if everywhere {
		user, detail = session.ID, "In every browser."
	}
	act := request.Act{By: session.Person, At: p.Now(), Origin: b.origin()}
	return p.Store.EndSessions(ctx, hash(b.Session), user, audit.New(act, audit.SignOut, audit.OK, detail))
}

// SessionUserID returns whose session a browser has, without asking what they may do.
func (p *Portal) SessionUserID(ctx context.Context, b Browser) (string, error) {
	session, err := p.session(ctx, b)
	return session.ID, err
}

// SessionActor returns who is behind a browser.
func (p *Portal) SessionActor(ctx context.Context, b Browser) (access.Actor, error) {
	session, err := p.session(ctx, b)
	if err != nil {
		return access.Actor{}, err
	}
	a, err := p.actor(ctx, session.Account, errSignedOut())
	if err != nil {
		return access.Actor{}, err
	}
	a.Origin, a.Proof = b.origin(), session.Proof
	if !b.Polling && p.Now().Sub(session.Seen) > min(touchEvery, p.SessionIdle/10) {
		err = p.Store.TouchSession(ctx, hash(b.Session))
	}
	return a, err
}

// touchEvery keeps most reads from writing.
const touchEvery = time.Minute

func (p *Portal) session(ctx context.Context, b Browser) (store.Session, error) {
	session, err := p.Store.Session(ctx, hash(b.Session))
	life := p.SessionLife
	if session.Issuer == access.HostIssuer {
		life = min(life, hostSessionLife)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && (p.Now().Sub(session.Started) >= life || p.Now().Sub(session.Seen) >= p.SessionIdle) {
		err = errSignedOut()
	}
	return session, err
}

func errSignedOut() error {
	return fault.Unauthenticated("You are not signed in any more.")
}
