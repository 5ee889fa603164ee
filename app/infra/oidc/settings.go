package oidc

import (
	"errors"
	"net/url"
	"strings"

	"github.com/sutler-portal/sutler/app/infra/listen"
)

// Source says where a user's groups are looked for.
type Source string

// The sources.
const (
	// Anywhere means the ID token and, if that has no such claim, userinfo.
	Anywhere Source = "auto"
	IDToken  Source = "id_token"
	UserInfo Source = "userinfo"
)

// Settings describe the identity provider. Each is a flag and an environment variable.
type Settings struct {
	Issuer       string `env:"SUTLER_OIDC_ISSUER" placeholder:"URL" help:"The identity provider's issuer URL."`
	ClientID     string `env:"SUTLER_OIDC_CLIENT_ID" placeholder:"ID" help:"Sutler's client ID at the identity provider."`
	ClientSecret string `env:"SUTLER_OIDC_CLIENT_SECRET" placeholder:"SECRET" help:"Sutler's client secret. Set the variable rather than the flag, because other users of the host can see flags."`
	Scopes       string `env:"SUTLER_OIDC_SCOPES" placeholder:"LIST" help:"Scopes to ask for. The default is openid, profile and email, with groups and offline_access where the provider lists them."`
	AskConsent   bool   `env:"SUTLER_OIDC_ASK_CONSENT" help:"Send prompt=consent, for a provider that gives no refresh token without it."`
	GroupsClaim  string `env:"SUTLER_OIDC_GROUPS_CLAIM" default:"groups" help:"The claim that holds the groups. Use dots for a nested claim, as in realm_access.roles."`
	GroupsSource Source `env:"SUTLER_OIDC_GROUPS_SOURCE" default:"auto" help:"Where to look for that claim: id_token, userinfo, or auto for both in that order."`
}

// Given reports whether any of the settings that have no default is set.
func (s Settings) Given() bool { return strings.TrimSpace(s.Issuer+s.ClientID+s.ClientSecret) != "" }

// clean checks the settings, and trims what comes along when a value is pasted or read from a file.
func (s Settings) clean() (Settings, error) {
	for _, field := range []*string{&s.Issuer, &s.ClientID, &s.ClientSecret, &s.GroupsClaim} {
		*field = strings.TrimSpace(*field)
	}
	s.Issuer = strings.TrimRight(strings.TrimSuffix(s.Issuer, "/.well-known/openid-configuration"), "/")
	s.GroupsSource = Source(strings.ToLower(strings.TrimSpace(string(s.GroupsSource))))
	switch {
	case s.Issuer == "" || s.ClientID == "":
		return s, errors.New("single sign-on needs both SUTLER_OIDC_ISSUER and SUTLER_OIDC_CLIENT_ID")
	case !isSecureURL(s.Issuer):
		return s, errors.New("SUTLER_OIDC_ISSUER must be an https:// URL. An http:// URL is accepted only for a loopback address")
	case s.GroupsClaim == "":
		return s, errors.New("SUTLER_OIDC_GROUPS_CLAIM must name a claim")
	case s.GroupsSource != Anywhere && s.GroupsSource != IDToken && s.GroupsSource != UserInfo:
		return s, errors.New("SUTLER_OIDC_GROUPS_SOURCE must be auto, id_token or userinfo")
	}
	return s, nil
}

// isSecureURL is true for https, and for http on loopback.
func isSecureURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && listen.IsLoopback(u.Host)
}
