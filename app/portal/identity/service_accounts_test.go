package identity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

const withLeads = `
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
auditors { groups = ["audit"] }
team "alpha" {
  groups = ["ml-alpha"]
  leads { groups = ["alpha-leads"] }
}
team "beta" { groups = ["ml-beta"] }
environment "dev" {}
environment "prod" { teams = ["alpha"] }
kind "note" { module = "modules/note" }`

var (
	alphaCI = identity.ServiceAccountAddress{Team: "alpha", Name: "ci"}
	betaCI  = identity.ServiceAccountAddress{Team: "beta", Name: "ci"}
)

func serviceToken(g *portaltest.Rig, a access.Actor, at identity.ServiceAccountAddress) (string, error) {
	return g.Identity.MakeServiceToken(g.T.Context(), a, at, identity.TokenForm{Name: "job", Days: "90"})
}

func TestWhoManagesAServiceAccount(t *testing.T) {
	g, ctx := portaltest.New(t, withLeads), t.Context()
	in := func(groups ...string) identity.Browser { return g.SignIn(groups[0], portaltest.In(groups...)) }
	leadsBrowser := in("alpha-leads", "ml-alpha")
	lead := g.Actor(leadsBrowser)
	withToken := func(secret string) access.Actor { return must(g.Identity.TokenActor(ctx, secret, "")) }
	must(g.Identity.CreateServiceAccount(ctx, lead, alphaCI, identity.ServiceAccountForm{Actions: &[]string{"create"}}))

	for name, tt := range map[string]struct {
		actor access.Actor
		// want has the statuses for: see, create, change, resume, make a token, revoke a token, delete.
		want string
	}{
		"lead":         {lead, "[] [] [] [] [] [] []"},
		"member":       {g.Actor(in("ml-alpha")), "[] 403 403 403 403 [] 403"},
		"other team":   {g.Actor(in("ml-beta")), "404 403 404 404 404 404 404"},
		"reviewer":     {g.Actor(in("platform")), "404 403 404 404 404 404 404"},
		"admin":        {g.Actor(in("platform-admins")), "[] 403 403 403 403 [] []"},
		"auditor":      {g.Actor(in("audit")), "[] 403 403 403 403 403 403"},
		"lead's token": {withToken(g.Token(leadsBrowser, "")), "[] [] [] [] 403 [] []"},
		"team's token": {withToken(g.Token(leadsBrowser, "alpha")), "403 403 403 403 403 404 403"},
		"account":      {withToken(must(serviceToken(g, lead, alphaCI))), "403 403 403 403 403 404 403"},
	} {
		at := identity.ServiceAccountAddress{Team: "alpha", Name: "for-" + strings.NewReplacer(" ", "-", "'", "").Replace(name)}
		must(g.Identity.CreateServiceAccount(ctx, lead, at, identity.ServiceAccountForm{}))
		must(serviceToken(g, lead, at))
		token := must(g.Identity.ServiceAccount(ctx, lead, at)).Tokens[0].ID

		_, see := g.Identity.ServiceAccount(ctx, tt.actor, at)
		_, create := g.Identity.CreateServiceAccount(ctx, tt.actor,
			identity.ServiceAccountAddress{Team: "alpha", Name: at.Name + "-2"}, identity.ServiceAccountForm{})
		_, change := g.Identity.ChangeServiceAccount(ctx, tt.actor, at, identity.ServiceAccountForm{Actions: &[]string{"delete"}})
		resume := g.Identity.ResumeServiceAccount(ctx, tt.actor, at)
		_, makeToken := serviceToken(g, tt.actor, at)
		revoke := g.Identity.RevokeToken(ctx, tt.actor, token)
		remove := g.Identity.DeleteServiceAccount(ctx, tt.actor, at)
		if got := statuses(see, create, change, resume, makeToken, revoke, remove); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}

	must(g.Identity.ChangeServiceAccount(ctx, lead, alphaCI, identity.ServiceAccountForm{MembersMakeTokens: new(true)}))
	g.Logged(audit.ChangeServiceAccount, "alpha-leads ok")
	g.TokenIs(must(serviceToken(g, g.Actor(in("ml-alpha")), alphaCI)), "[alpha]")
	must(g.Identity.CreateServiceAccount(ctx, g.Actor(in("ml-beta")), betaCI, identity.ServiceAccountForm{})) // Beta has no leads.
}

func statuses(errs ...error) string {
	var list []string
	for _, err := range errs {
		status := "[]"
		if err != nil {
			status = fmt.Sprint(fault.From(err).Status())
		}
		list = append(list, status)
	}
	return strings.Join(list, " ")
}

func TestWhatAServiceAccountMayBeMadeOf(t *testing.T) {
	g, ctx := portaltest.New(t, withLeads), t.Context()
	member := g.Actor(g.SignIn("pat", portaltest.In("ml-beta")))
	create := func(name string, form identity.ServiceAccountForm) (identity.ServiceAccount, error) {
		return g.Identity.CreateServiceAccount(ctx, member, identity.ServiceAccountAddress{Team: " Beta", Name: name}, form)
	}
	made := must(create(" CI ", identity.ServiceAccountForm{
		Description: new(" Nightly\n job "), Actions: &[]string{"Update, create", "update"}, Environments: &[]string{" DEV"},
	}))
	const rights = "It may read the team's resources in dev, and request these actions: create, update."
	g.Starts(made.Address()+" "+made.Description+" "+made.Rights(), "beta/ci Nightly job "+rights)
	g.Starts(must(g.Identity.ChangeServiceAccount(ctx, member, betaCI, identity.ServiceAccountForm{Description: new("")})).Rights(), rights)

	for _, tt := range []struct {
		name string
		form identity.ServiceAccountForm
		want string
	}{
		{"ci", identity.ServiceAccountForm{}, "409 Team beta has a service account named ci"},
		{"my job", identity.ServiceAccountForm{}, "422 name"},
		{"a", identity.ServiceAccountForm{Description: new(strings.Repeat("é", 201))}, "422 description"},
		{"a", identity.ServiceAccountForm{Description: new("a\x00")}, "422 description"},
		{"a", identity.ServiceAccountForm{Actions: &[]string{"transfer"}}, `422 actions: "transfer" is not one of the choices`},
		{"a", identity.ServiceAccountForm{Environments: &[]string{"prod"}}, `422 environments: "prod" is not one of the choices: dev.`},
		{"a", identity.ServiceAccountForm{Environments: &[]string{" "}}, "422 environments"},
		{"a", identity.ServiceAccountForm{Kinds: &[]string{"bucket"}}, "422 kinds"},
	} {
		_, err := create(tt.name, tt.form)
		g.Fails(err, tt.want)
	}
}

func TestAServiceTokenOutlivesItsMakerAndIsReplacedWithoutAGap(t *testing.T) {
	g, ctx := portaltest.New(t, withLeads), t.Context()
	maker := g.Actor(g.SignIn("pat", portaltest.In("ml-beta", "platform", "platform-admins")))
	must(g.Identity.CreateServiceAccount(ctx, maker, betaCI, identity.ServiceAccountForm{}))
	form := identity.TokenForm{Name: "job", Days: "90", Nonce: "one"}
	old := must(g.Identity.MakeServiceToken(ctx, maker, betaCI, form))
	g.Starts(must(g.Identity.MakeServiceToken(ctx, maker, betaCI, form)), old) // A double click.
	g.TokenIs(old, "[beta]")
	g.BrowserIs(identity.Browser{Session: old}, "401")

	colleague := g.Actor(g.SignIn("sam", portaltest.In("ml-beta")))
	token := func() identity.ListedToken { return must(g.Identity.ServiceAccount(ctx, colleague, betaCI)).Tokens[0] }
	former := g.Actor(g.SignIn("pat", portaltest.In()))
	g.TokenIs(old, "[beta]")
	g.Starts(token().Warning, "Its maker has left the team")
	g.Fails(g.Identity.RevokeToken(ctx, former, token().ID), "404")

	admin := g.Actor(g.SignIn("kim", portaltest.In("platform-admins")))
	g.Fails(g.Identity.RevokeAccess(ctx, admin, maker.ID), "[]")
	g.Logged(audit.RevokeAccess, "kim ok: Ended the sign-ins and tokens of pat ("+maker.ID+"). The tokens that they made for service accounts (1)")
	g.TokenIs(old, "[beta]")
	g.Starts(token().Warning, "Its maker has lost their access")

	oldID := token().ID
	next := must(serviceToken(g, colleague, betaCI))
	g.TokenIs(old, "[beta]")
	g.Fails(g.Identity.RevokeToken(ctx, colleague, oldID), "[]")
	g.Fails(g.Identity.RevokeToken(ctx, colleague, oldID), "[]")
	g.TokenIs(old, "401")
	g.TokenIs(next, "[beta]")
	g.Fails(g.Identity.DeleteServiceAccount(ctx, admin, betaCI), "[]")
	must(g.Identity.CreateServiceAccount(ctx, colleague, betaCI, identity.ServiceAccountForm{}))
	g.TokenIs(next, "401")
}

func TestATeamIsWarnedOnceOfAServiceTokenInUseThatExpiresSoon(t *testing.T) {
	g, ctx := portaltest.New(t, withLeads), t.Context()
	maker := g.Actor(g.SignIn("pat", portaltest.In("ml-beta")))
	colleague, outsider := g.Actor(g.SignIn("sam", portaltest.In("ml-beta"))), g.Actor(g.SignIn("kim", portaltest.In("ml-alpha")))
	must(g.Identity.CreateServiceAccount(ctx, maker, betaCI, identity.ServiceAccountForm{}))
	must(serviceToken(g, maker, betaCI)) // It is never used.
	used := must(serviceToken(g, maker, betaCI))
	g.TokenIs(used, "[beta]")

	for _, step := range []struct {
		pass time.Duration
		want string
	}{{76*24*time.Hour - time.Second, "0 0"}, {time.Second, "1 0"}, {time.Hour, "1 0"}} {
		g.Pass(step.pass)
		g.Fails(g.Identity.CheckServiceAccounts(ctx), "[]")
		g.Starts(fmt.Sprint(must(g.Notices.Unread(ctx, colleague)), must(g.Notices.Unread(ctx, outsider))), step.want)
	}
	notice := must(g.Notices.List(ctx, colleague, true, "")).Items[0].Notice
	message := notify.Compose(notice, "https://sutler.test")
	g.Starts(message.Subject+" "+message.Link, "Token expires soon: service account beta/ci https://sutler.test/service-accounts/beta/ci")
	g.Pass(14 * 24 * time.Hour)
	g.TokenIs(used, "401 This token expired on")
}
