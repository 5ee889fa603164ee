package portal

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/oidc"
)

// AttemptLife is how long a person may take at the identity provider.
const AttemptLife = 15 * time.Minute

// Departure sends a browser to the identity provider.
type Departure struct {
	URL string
	// Ticket is for the browser to keep under State, and to bring back. It is encrypted, so the
	// server stores nothing for someone who has not signed in.
	State, Ticket string
}

type ticket struct {
	oidc.Attempt
	Next, Environment string
	Expires           time.Time
}

// BeginSignIn starts single sign-on. The sign-in will meet the demands of the environment, which may
// be "". consent is for someone whom the provider has given no refresh token.
func (p *Portal) BeginSignIn(ctx context.Context, next, environment string, consent bool) (Departure, error) {
	main, err := p.Source.Main()
	if err != nil {
		return Departure{}, err
	}
	t, rule := ticket{Next: next, Expires: p.Now().Add(AttemptLife)}, catalog.SignInRule{}
	if demands := main.Catalog.Environment(environment); demands != nil {
		t.Environment, rule = environment, demands.SignIn
	}
	var url string
	if url, t.Attempt, err = p.SSO.Begin(ctx, rule, consent); err != nil {
		return Departure{}, p.providerDown(ctx, err)
	}
	plain, err := json.Marshal(t)
	return Departure{URL: url, State: t.State, Ticket: base64.RawURLEncoding.EncodeToString(p.Keys.Encrypt("sign-in "+t.State, plain))}, err
}

// Return is what a browser brings back from the identity provider.
type Return struct {
	State, Ticket string
	// Code is "" when the provider sent an Error instead.
	Code, Error string
}

// Arrival is a finished sign-in.
type Arrival struct {
	Session string
	Next    string
	// Shortfall says why the sign-in, though valid, is not what the environment demands.
	Shortfall string
}

// FinishSignIn ends single sign-on.
func (p *Portal) FinishSignIn(ctx context.Context, b Browser, back Return) (Arrival, error) {
	var t ticket
	sealed, _ := base64.RawURLEncoding.DecodeString(back.Ticket) // What does not decode does not decrypt.
	plain, err := p.Keys.Decrypt("sign-in "+back.State, sealed)
	if err != nil || json.Unmarshal(plain, &t) != nil || p.Now().After(t.Expires) {
		return Arrival{}, fault.Unauthenticated("This sign-in was started in another browser, has been used, or took too long. Sign in again.")
	}
	if back.Error == "access_denied" {
		return Arrival{}, fault.Forbidden("The identity provider did not let you in. Ask its admin to give you access to Sutler.")
	}
	if back.Code == "" {
		p.Logger.WarnContext(ctx, "the identity provider sent no code", "error", fmt.Sprintf("%.200s", back.Error))
		return Arrival{}, errNotAccepted()
	}
	answer, err := p.SSO.Finish(ctx, t.Attempt, back.Code)
	if err != nil {
		return Arrival{}, p.signInFailed(ctx, b, err)
	}
	arrival := Arrival{Next: t.Next}
	if arrival.Shortfall, err = p.shortfall(answer, t.Environment); err == nil {
		arrival.Session, err = p.signIn(ctx, b, answer)
	}
	return arrival, err
}

func errNotAccepted() error {
	return fault.Unauthenticated("Sutler could not accept the identity provider's answer. " +
		"Sign in again; if it goes on, tell an admin, who will find the cause in the server's log.")
}

func (p *Portal) signInFailed(ctx context.Context, b Browser, cause error) error {
	result, shown := audit.Refused, errNotAccepted()
	if errors.Is(cause, oidc.ErrRefused) {
		p.Logger.WarnContext(ctx, "sign-in refused", "cause", cause)
	} else {
		result, shown = audit.Failed, p.providerDown(ctx, cause)
	}
	return cmp.Or(p.Store.Audit(ctx, audit.New(request.Act{At: p.Now(), Origin: b.origin()}, audit.SignIn, result, cause.Error())), shown)
}

// shortfall keeps a reviewer from going round in circles where the provider cannot do what is demanded.
func (p *Portal) shortfall(answer oidc.Answer, environment string) (string, error) {
	a, _, err := p.resolve(answer.User)
	a.Proof = answer.Proof
	refusal := a.CheckSignIn(environment, p.Now())
	if refusal == nil {
		return "", err
	}
	when, class := "no time (auth_time)", "no class (acr)"
	if !a.Proof.At.IsZero() {
		when = "the time " + a.Proof.At.Format("2 Jan 2006, 15:04 MST")
	}
	if a.Proof.ACR != "" {
		class = fmt.Sprintf("the class %q", a.Proof.ACR)
	}
	return fmt.Sprintf("%s For this sign-in, the identity provider reported %s and %s. An admin has to make it meet the sign_in block of %s in sutler.hcl.",
		refusal.Error(), when, class, environment), nil
}

func (p *Portal) providerDown(ctx context.Context, cause error) error {
	p.Logger.ErrorContext(ctx, "no answer from the identity provider", "error", cause)
	return errProviderDown()
}

func errProviderDown() error {
	return fault.Unavailable("The identity provider does not answer, so Sutler cannot tell who may do what. Try again in a moment; if it goes on, tell an admin.")
}

// sealRefresh is nil for no token.
func (p *Portal) sealRefresh(u access.User, token string) []byte {
	if token == "" {
		return nil
	}
	return p.Keys.Encrypt(refreshOwner(u), []byte(token))
}

func refreshOwner(u access.User) string { return keys.RefreshTokenOf(u.Issuer, u.Subject) }
