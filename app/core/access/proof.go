package access

import (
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
}

// SignInRule returns what the environment demands of the actor to approve or apply. Demo accounts
// have no credentials to give, so nothing is demanded of them.
func (a Actor) SignInRule(environment string) settings.SignInRule {
	if a.catalog == nil || a.issuer == DemoIssuer || a.catalog.Environment(environment) == nil {
		return settings.SignInRule{}
	}
	return a.catalog.Environment(environment).SignIn
}

// CheckSignIn says why the actor's sign-in is not enough to approve or apply in the environment, or nil.
func (a Actor) CheckSignIn(environment string, now time.Time) error {
	rule := a.SignInRule(environment)
	var need string
	switch {
	case len(rule.ACR) > 0 && !slices.Contains(rule.ACR, a.Proof.ACR):
		need = "a stronger sign-in, such as one with a second factor"
	case rule.MaxAge > 0 && now.Sub(a.Proof.At) > rule.MaxAge:
		need = "a sign-in that is at most " + FormatDuration(rule.MaxAge) + " old"
	default:
		return nil
	}
	if !a.Proof.Browser {
		need += ". An API token cannot prove such a sign-in, so use the request's page"
	}
	return fault.Forbidden("To approve or apply in %s, you need %s.", environment, need)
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
