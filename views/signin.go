package views

import (
	"net/url"

	"github.com/a-h/templ"
)

// SSOPath starts single sign-on.
const SSOPath = "/auth/start"

// Ways are the ways to sign in.
type Ways struct {
	// Next is the page to go on to.
	Next string
	SSO  bool
	// Others may be nil.
	Others templ.Component
}

// ssoURL is absolute, because the provider sends the browser back to the base URL, and the cookie
// has to be set there.
func (f Frame) ssoURL(next, environment string) string {
	query := url.Values{"next": {next}}
	if environment != "" {
		query.Set("environment", environment)
	}
	return f.BaseURL + SSOPath + "?" + query.Encode()
}

// refetchURL also tries for a refresh token, where there is none.
func (f Frame) refetchURL(rechecked bool) string {
	if rechecked {
		return f.ssoURL("/profile", "")
	}
	return f.ssoURL("/profile", "") + "&consent=yes"
}
