package requests_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// A team, an environment and a kind are each named "dns", which a careless match would mix up.
const company = `
reviewers {
  groups = ["network"]
  kinds  = [" DNS"]
}
reviewers {
  groups       = ["sre"]
  environments = ["prod"]
  kinds        = ["note", "gpu"]
}
admins { members = [" Kim@Example.com"] }
auditors { groups = ["audit"] }

team "alpha" { groups = ["ml-alpha"] }
team "dns" { groups = ["ml-dns"] }

environment "dns" {}
environment "prod" {
  teams = ["alpha"]
  sign_in {
    max_age = "20 M"
    acr     = ["mfa", "key"]
  }
}

kind "note" { module = "modules/note" }
kind "dns" { module = "modules/note" }
kind "gpu" {
  module       = "modules/note"
  teams        = ["alpha"]
  environments = ["prod"]
}`

func ask(g *portaltest.Rig, a access.Actor, resource string) (request.Request, error) {
	return g.Requests.Submit(g.T.Context(), a, requests.Submission{Action: request.Create, Resource: must(request.ParseResourceID(resource)), Answers: forms.Typed{}, Reason: "For a test"})
}

func TestAStaticMemberNeedsThatVeryAddressVerified(t *testing.T) {
	g := portaltest.New(t, company)
	for i, tt := range []struct {
		email    string
		verified bool
		want     string
	}{
		{"KIM@example.COM", true, "[admin]"},
		{"kim@example.com", false, "[]"},
		{"\u212aim@example.com", true, "[]"},
		{"kim@example.com.example", true, "[]"},
	} {
		g.BrowserIs(g.SignIn(fmt.Sprint(i), oidctest.User{IDToken: oidctest.Claims{"email": tt.email, "email_verified": tt.verified}}), tt.want)
	}
	g.BrowserIs(g.SignIn("pat", portaltest.In("ML-Alpha", "/ml-alpha", "ml-alpha-2", "kim@example.com")), "[]")
}

func TestTheCatalogHoldsExactlyWhatMayBeAskedFor(t *testing.T) {
	g := portaltest.New(t, company)
	for group, want := range map[string]string{
		"ml-alpha": "dns/alpha/dns dns/alpha/note prod/alpha/dns prod/alpha/gpu prod/alpha/note",
		"ml-dns":   "dns/dns/dns dns/dns/note",
		"sre":      "",
		"audit":    "",
	} {
		a := g.Actor(g.SignIn(group, portaltest.In(group)))
		var offered, accepted []string
		for _, kind := range must(g.Offers.Offer(a)).Kinds {
			for _, place := range kind.Places {
				offered = append(offered, place.Environment.Name+"/"+place.Team+"/"+kind.Name)
			}
		}
		for _, place := range []string{"dns/alpha/", "dns/dns/", "prod/alpha/", "prod/dns/"} {
			for _, kind := range []string{"dns", "gpu", "note"} {
				if _, err := ask(g, a, place+kind+"/"+strings.ReplaceAll(place, "/", "-")+kind); err == nil {
					accepted = append(accepted, place+kind)
				} else {
					g.Fails(err, "403")
				}
			}
		}
		if slices.Sort(offered); strings.Join(offered, " ") != want || strings.Join(accepted, " ") != want {
			t.Errorf("%s is offered %v and gets %v, want %s", group, offered, accepted, want)
		}
	}
}

func TestAReviewerListsAndReadsOnlyTheirArea(t *testing.T) {
	g := portaltest.New(t, company)
	member := g.Actor(g.SignIn("pat", portaltest.In("ml-alpha", "ml-dns")))
	var all []request.Request
	for _, resource := range []string{"dns/alpha/dns/a", "dns/dns/note/dns", "prod/alpha/dns/c", "prod/alpha/note/d"} {
		all = append(all, must(ask(g, member, resource)))
	}
	for groups, want := range map[string]string{"network": "a c", "sre": "d", "sre ml-dns": "d dns", "audit": "a c d dns", "": ""} {
		a := g.Actor(g.SignIn("as "+groups, portaltest.In(strings.Fields(groups)...)))
		var listed, read []string
		for _, r := range must(g.Requests.List(t.Context(), a, requests.Query{Limit: 9})).Requests {
			listed = append(listed, r.Resource.Name)
		}
		for _, r := range all {
			if _, err := g.Requests.Get(t.Context(), a, r.ID); err == nil {
				read = append(read, r.Resource.Name)
			}
		}
		slices.Sort(listed)
		if slices.Sort(read); strings.Join(listed, " ") != want || strings.Join(read, " ") != want {
			t.Errorf("%q lists %v and reads %v, want %s", groups, listed, read, want)
		}
	}
}

func TestAnEnvironmentDemandsARecentAndStrongSignInOnlyToConsent(t *testing.T) {
	g := portaltest.New(t, company)
	member := g.Actor(g.SignIn("pat", portaltest.In("ml-alpha")))
	prod, open := must(ask(g, member, "prod/alpha/dns/a")), must(ask(g, member, "dns/alpha/dns/b"))
	// No worker plans here, so a consent that gets past the sign-in meets a conflict.
	consents := func(a access.Actor, r request.Request, want string) {
		t.Helper()
		_, err := g.Requests.Approve(t.Context(), a, r.ID, request.Consent{})
		g.Fails(err, want)
		_, err = g.Requests.Apply(t.Context(), a, r.ID, request.Consent{})
		g.Fails(err, want)
	}
	stepUp := func(reported oidctest.Claims) (identity.Browser, string) {
		reported["groups"] = "network"
		g.Provider.Set("sam", oidctest.User{IDToken: reported})
		arrival := must(g.Identity.FinishSignIn(t.Context(), identity.Browser{}, g.Visit("sam", "prod")))
		return identity.Browser{Session: arrival.Session}, arrival.UnmetRule
	}
	const weak, old = "403 To approve or apply in prod, you need a stronger sign-in", "403 To approve or apply in prod, you need a sign-in that is at most 20 minutes old"

	plain := g.SignIn("sam", portaltest.In("network"))
	consents(g.Actor(plain), open, "409")
	consents(g.Actor(plain), prod, weak)
	g.Logged(audit.OrderApply, "sam refused: To approve or apply in prod")

	ignored, shortfall := stepUp(oidctest.Claims{"auth_time": nil})
	g.Starts(shortfall, old[4:]+`. For this sign-in, the identity provider reported no time (auth_time) and the class "mfa"`)
	consents(g.Actor(ignored), prod, old)

	strong, shortfall := stepUp(oidctest.Claims{"acr": "key"})
	g.Starts(shortfall+"none", "none")
	consents(g.Actor(plain), prod, weak)
	consents(must(g.Identity.TokenActor(t.Context(), g.Token(strong, ""), "")), prod, weak+", such as one with a second factor. An API token cannot")
	g.Pass(20 * time.Minute)
	consents(g.Actor(strong), prod, "409")
	g.Pass(time.Second)
	consents(g.Actor(strong), prod, old)
}
