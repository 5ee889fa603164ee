package accountviews

import "github.com/a-h/templ"

// SignIn is the view model of the sign-in page.
type SignIn struct {
	// Next is the page to go on to.
	Next string
	// SSO is true if single sign-on is set up.
	SSO bool
	// Others shows other ways to sign in. It may be nil.
	Others templ.Component
}
