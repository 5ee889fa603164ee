// Package demoviews holds the parts of pages that only `sutler demo` shows.
package demoviews

// SignInPath is where a demo account is chosen.
const SignInPath = "/demo/sign-in"

// Account is a demo account.
type Account struct {
	Name string
	Role string
}
