// Package demoviews holds the parts of pages that only `sutler demo` shows.
package demoviews

// SignInPath is where a demo account is chosen.
const SignInPath = "/demo/sign-in"

// guidePath is the page that shows Accounts. Anyone may open it, signed in or not.
const guidePath = "/sign-in"

// Guide is what the demo tells a newcomer.
type Guide struct {
	Accounts []Account
	// Steps are what to try first, in order.
	Steps []string
	// RealServers is true if the demo runs real providers, and not its sandbox.
	RealServers bool
	Sample      Sample
}

// Account is a demo account.
type Account struct {
	Name string
	Role string
}

// Sample says how far the sample company is made.
type Sample struct {
	// Shown is false for a demo without the sample.
	Shown  bool
	Making bool
	// Made of its Parts are finished.
	Made, Parts int
}

// Finished reports that the demo has the sample, and that nothing of it is left to make.
func (s Sample) Finished() bool { return s.Shown && s.Made == s.Parts }
