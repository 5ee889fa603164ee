package oidc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
)

// Attempt holds the secrets of one sign-in, which the browser keeps while it is at the provider.
type Attempt struct {
	State, Nonce, Verifier string
}

// Answer is what the provider says of a user.
type Answer struct {
	User  access.User
	Proof access.Proof
	// Refresh is the token to ask again with, or "" if the provider gave none.
	Refresh string
}

// Begin returns the URL at which a person signs in as the rule demands. consent has the provider ask
// them again whether Sutler may act for them. Some providers give a refresh token only after that.
func (p *Provider) Begin(ctx context.Context, rule settings.SignInRule, consent bool) (string, Attempt, error) {
	_, at, err := p.connect(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	// access_type is Google's word for the offline_access scope. Others ignore it.
	options := []oauth2.AuthCodeOption{gooidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier), oauth2.AccessTypeOffline}
	if rule.MaxAge > 0 {
		// Half, so that the other half is left to read the plan in.
		options = append(options, oauth2.SetAuthURLParam("max_age", strconv.Itoa(int(rule.MaxAge.Seconds()/2))))
	}
	var prompts []string
	if len(rule.ACR) > 0 {
		// acr_values is only a preference, which a provider may answer from the weaker sign-in that it already has.
		options = append(options, oauth2.SetAuthURLParam("acr_values", strings.Join(rule.ACR, " ")))
		prompts = append(prompts, "login")
	}
	if consent || p.settings.AskConsent {
		prompts = append(prompts, "consent")
	}
	if prompts != nil {
		options = append(options, oauth2.SetAuthURLParam("prompt", strings.Join(prompts, " ")))
	}
	return at.oauth.AuthCodeURL(attempt.State, options...), attempt, nil
}

// Finish trades the code that the browser brought back for the user. The caller has matched the state.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (Answer, error) {
	ctx, at, err := p.connect(ctx)
	if err != nil {
		return Answer{}, err
	}
	token, err := at.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return Answer{}, explain(err)
	}
	id, err := p.verify(ctx, at, token)
	switch {
	case err != nil:
		return Answer{}, fmt.Errorf("%w: %w", ErrRefused, err)
	case id == nil:
		return Answer{}, fmt.Errorf("%w: the answer holds no ID token", ErrRefused)
	case id.text("nonce") != attempt.Nonce:
		return Answer{}, fmt.Errorf("%w: the ID token has another sign-in's nonce", ErrRefused)
	}
	user, err := p.describe(ctx, at, token, id.text("sub"), id)
	return Answer{User: user, Proof: id.proof(p.now()), Refresh: token.RefreshToken}, err
}

// Recheck asks the provider what it says of a user now. Refresh tokens may serve only once, so the
// answer holds the one to keep even when there is an error.
func (p *Provider) Recheck(ctx context.Context, subject, refresh string) (Answer, error) {
	answer := Answer{Refresh: refresh}
	ctx, at, err := p.connect(ctx)
	if err != nil {
		return answer, err
	}
	token, err := at.oauth.TokenSource(ctx, &oauth2.Token{RefreshToken: refresh}).Token()
	if err != nil {
		return answer, explain(err)
	}
	answer.Refresh = cmp.Or(token.RefreshToken, refresh)
	id, err := p.verify(ctx, at, token)
	if err != nil {
		// This is not ErrRefused. A token that does not verify says nothing against the user: the keys may be out of reach.
		return answer, err
	}
	answer.User, err = p.describe(ctx, at, token, subject, id)
	return answer, err
}

// verify returns the claims of the ID token, or nil if there is none.
func (p *Provider) verify(ctx context.Context, at *endpoints, token *oauth2.Token) (id claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	if raw == "" {
		return nil, nil
	}
	verified, err := at.verifier.Verify(ctx, raw)
	if err != nil {
		return nil, fmt.Errorf("check the ID token: %.300w", err)
	}
	if err := verified.Claims(&id); err != nil {
		return nil, fmt.Errorf("check the ID token: %.300w", err)
	}
	if party := id.text("azp"); party != "" && party != p.settings.ClientID {
		return nil, errors.New("the ID token was issued to another client")
	}
	return id, nil
}

// explain words an error of the token endpoint. It wraps ErrRefused only where the provider refuses the user, and not where
// it is down or refuses Sutler itself. It leaves out the body, which may echo a secret.
func explain(err error) error {
	reply, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("ask the token endpoint: %w", err)
	}
	status := reply.Response.StatusCode
	if reply.ErrorCode == "invalid_client" || status == http.StatusUnauthorized {
		return errors.New("the token endpoint does not accept SUTLER_OIDC_CLIENT_ID with SUTLER_OIDC_CLIENT_SECRET, which may have expired")
	}
	if reply.ErrorCode == "" || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return fmt.Errorf("the token endpoint answered with status %d", status)
	}
	return fmt.Errorf("%w: the token endpoint answered %.60q", ErrRefused, reply.ErrorCode)
}
