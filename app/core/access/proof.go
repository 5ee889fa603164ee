package access

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
)

// Proof is what the identity provider said about one sign-in. An API token has the zero Proof. The
// JSON names are a stored format.
type Proof struct {
	// Browser is true for every sign-in, and false for a token.
	Browser bool `json:"browser"`
	// At is when the person last gave their credentials. It is zero if the provider did not say.
	At  time.Time `json:"at,omitzero"`
	ACR string    `json:"acr,omitempty"`
	// Contexts are the authentication contexts that the sign-in has met. Entra ID sends them in acrs, in place of an ACR.
	Contexts []string `json:"acrs,omitempty"`
}

// Classes lists the sign-in's ACR and its contexts.
func (p Proof) Classes() []string {
	if p.ACR == "" {
		return slices.Clone(p.Contexts)
	}
	return append([]string{p.ACR}, p.Contexts...)
}

// HasClass reports whether the sign-in has one of the classes. Entra ID writes a context's ID both as C1 and as c1.
func (p Proof) HasClass(accepted []string) bool {
	return slices.ContainsFunc(accepted, func(class string) bool {
		return class == p.ACR || slices.ContainsFunc(p.Contexts, func(context string) bool { return strings.EqualFold(context, class) })
	})
}

// IsRecent reports whether the person gave their credentials at most maxAge ago.
func (p Proof) IsRecent(maxAge time.Duration, now time.Time) bool { return now.Sub(p.At) <= maxAge }

// RecentDemand names the demand of any max_age in the history of sign-ins. It is a stored format.
const RecentDemand = "max_age"

// ClassDemand names the demand for one class in the history of sign-ins. It is a stored format.
func ClassDemand(class string) string { return fmt.Sprintf("acr %.200q", class) }

// SignInRule returns what the environment demands of the actor to approve, to apply or to reveal a secret. Demo accounts
// have no credentials to give, so nothing is demanded of them.
func (a Actor) SignInRule(environment string) settings.SignInRule {
	if a.catalog == nil || a.issuer == DemoIssuer || a.catalog.Environment(environment) == nil {
		return settings.SignInRule{}
	}
	return a.catalog.Environment(environment).SignIn
}

// CheckSignIn says why the actor's sign-in is not enough to approve or apply in the environment, or nil.
func (a Actor) CheckSignIn(environment string, now time.Time) error {
	need := a.signInLacks(environment, now)
	if need == "" {
		return nil
	}
	if !a.Proof.Browser {
		need += ". An API token cannot prove such a sign-in, so use the request's page"
	}
	return fault.Forbidden("To approve or apply in %s, you need %s.", environment, need)
}

// signInLacks names the sign-in that the environment demands and that the actor does not have, or is "".
func (a Actor) signInLacks(environment string, now time.Time) string {
	rule := a.SignInRule(environment)
	switch {
	case len(rule.ACR) > 0 && !a.Proof.HasClass(rule.ACR):
		return "a stronger sign-in, such as one with a second factor"
	case rule.MaxAge > 0 && !a.Proof.IsRecent(rule.MaxAge, now):
		return "a sign-in that is at most " + FormatDuration(rule.MaxAge) + " old"
	}
	return ""
}

// FormatDuration writes a duration for a person, to the second: "15 minutes", "1 hour 30 minutes".
func FormatDuration(d time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if n := int(d / unit.size); n > 0 {
			parts = append(parts, english.Plural(n, unit.name, ""))
			d %= unit.size
		}
	}
	return strings.Join(parts, " ")
}
