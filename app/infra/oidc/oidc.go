// Package oidc signs people in through an OpenID Connect provider, and asks it again later whether
// they still have their groups.
package oidc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// The errors that callers tell apart.
var (
	// ErrRefused means that the provider said no, or that its answer did not pass a check.
	ErrRefused = errors.New("refused")
	// ErrWrongIssuer means that the provider calls itself by another URL than the settings do.
	ErrWrongIssuer = errors.New("SUTLER_OIDC_ISSUER is not the provider's issuer")
)

// Provider is safe for concurrent use. It finds its endpoints on first use, so that Sutler can
// start, finish its applies and let an admin in while the identity provider is down.
type Provider struct {
	settings    Settings
	callbackURL string
	now         func() time.Time
	client      *http.Client
	found       atomic.Pointer[endpoints]
}

type endpoints struct {
	provider *gooidc.Provider
	verifier *gooidc.IDTokenVerifier
	oauth    oauth2.Config
}

// New checks the settings and returns a Provider. It makes no network call.
func New(settings Settings, callbackURL string, now func() time.Time) (*Provider, error) {
	settings, err := settings.clean()
	if err != nil {
		return nil, err
	}
	return &Provider{settings: settings, callbackURL: callbackURL, now: now, client: &http.Client{Timeout: 10 * time.Second}}, nil
}

// Issuer is the first half of every user's key. It has no trailing slash.
func (p *Provider) Issuer() string { return p.settings.Issuer }

// GroupsClaim names the claim that groups are read from.
func (p *Provider) GroupsClaim() string { return p.settings.GroupsClaim }

// Discover reads the provider's discovery document, unless that has been done.
func (p *Provider) Discover(ctx context.Context) error {
	_, _, err := p.connect(ctx)
	return err
}

// connect returns the provider's endpoints, which it discovers on first use, and the context that the libraries take their
// HTTP client from.
func (p *Provider) connect(ctx context.Context) (context.Context, *endpoints, error) {
	ctx = gooidc.ClientContext(ctx, p.client)
	if found := p.found.Load(); found != nil {
		return ctx, found, nil
	}
	provider, err := gooidc.NewProvider(ctx, p.Issuer())
	if mismatch, ok := errors.AsType[*gooidc.IssuerMismatchError](err); ok {
		if mismatch.Discovered != p.Issuer()+"/" {
			return ctx, nil, fmt.Errorf("%w, which is %q", ErrWrongIssuer, mismatch.Discovered)
		}
		provider, err = gooidc.NewProvider(ctx, mismatch.Discovered)
	}
	if err != nil {
		return ctx, nil, p.discoveryError(err)
	}
	var offers struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := provider.Claims(&offers); err != nil {
		return ctx, nil, p.discoveryError(err)
	}
	found := &endpoints{
		provider: provider,
		verifier: provider.Verifier(&gooidc.Config{ClientID: p.settings.ClientID, Now: p.now}),
		oauth: oauth2.Config{
			ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, RedirectURL: p.callbackURL,
			Endpoint: provider.Endpoint(), Scopes: p.scopes(offers.Scopes),
		},
	}
	// Left to guess, oauth2 would send a refused code or refresh token a second time, in the other style.
	found.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	if p.settings.ClientSecret != "" && (offers.AuthMethods == nil || slices.Contains(offers.AuthMethods, "client_secret_basic")) {
		found.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	p.found.Store(found)
	return ctx, found, nil
}

func (p *Provider) discoveryError(err error) error {
	return fmt.Errorf("read the discovery document of %s: %.300w", p.Issuer(), err)
}

// scopes lists the scopes to ask for. By default that is only what is on offer, since Google refuses a scope that it does not know.
func (p *Provider) scopes(offered []string) []string {
	scopes := strings.Fields(strings.ReplaceAll(p.settings.Scopes, ",", " "))
	if len(scopes) == 0 {
		scopes = []string{"profile", "email"}
		for _, optional := range []string{"groups", gooidc.ScopeOfflineAccess} {
			if slices.Contains(offered, optional) {
				scopes = append(scopes, optional)
			}
		}
	}
	if !slices.Contains(scopes, gooidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, gooidc.ScopeOpenID)
	}
	return scopes
}
