package stories

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

const (
	firstKey    = "first-key-3f9a-61d0"
	withKey     = `{"api_key": "` + firstKey + `"}`
	oldPassword = "fixed-password-0"
	loginPage   = "/resources/" + Login
)

// lastKey is the key that the module had at its last apply.
func lastKey(s *Server) string { return s.Effects()[len(s.Effects())-2] }

func TestOnlyTheTeamsMembersRevealASecretAndEachTimeIsAudited(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, WithLogins(t, Company["sutler.hcl"], FixedPassword)).BehindFakeSSO().Start().MakeTokens()
	r := s.InReview(Login, withKey)
	s.Reveal(Alpha, Login, "password").Expect(404, "has not been applied yet")
	s.Land(r, "done")
	member := s.SignIn(Alpha)
	s.Tokens["read-only"] = member.MakeToken("ci", "alpha")
	s.Tokens["pipeline"] = member.MakeServiceAccount("alpha/deploy", url.Values{"actions": {"update"}})
	for who, status := range map[string]int{Beta: 404, Reviewer2: 403, Admin: 403, Auditor: 403, "read-only": 403, "pipeline": 403} {
		Absent(t, s.Reveal(who, Login, "password").Expect(status).Body, oldPassword)
	}
	s.Reveal(Alpha, Login, "not_for_the_team").Expect(404, "It has: password.")
	s.Call(Admin, "GET", loginPage+"/state/1", nil).Expect(403, "sutler state export")
	Absent(t, s.SignIn(Admin).Page(loginPage+"/state").Expect(200, "Version 1", "sutler state export").Body, "Download")
	Absent(t, s.SignIn(Admin).Page(loginPage).Expect(200, "Only a member of team alpha").Body, "/reveal", oldPassword)
	Absent(t, member.Page(loginPage).Expect(200, "/secrets/password/reveal").Body, oldPassword, firstKey)
	Equal(t, "a search for the password", s.Call(Alpha, "GET", "/resources?q="+oldPassword, nil).Body, "[]\n")

	for _, reply := range []Reply{s.Reveal(Alpha, Login, "Password"), member.Post(loginPage+"/secrets/password/reveal", nil)} {
		Equal(t, "caching", reply.Expect(200, oldPassword).Header.Get("Cache-Control"), "no-store")
	}
	bare, err := s.CLI(Alpha, "outputs", Login, "--reveal", "password")
	Must(t, err)
	Equal(t, "one secret", bare, oldPassword+"\n")
	all, err := s.CLI(Alpha, "outputs", Login, "--reveal", "--format", "env")
	Must(t, err)
	Contains(t, all, "PASSWORD="+oldPassword, "USER=app")
	results := map[string]int{}
	for _, entry := range s.AuditLog("action=secret.reveal") {
		results[string(entry.Result)]++
		Absent(t, fmt.Sprint(entry), oldPassword)
	}
	Equal(t, "the audit log", results, map[string]int{"ok": 4, "refused": 8})

	// A token proves no sign-in, and a browser has to confirm its own.
	repo := s.Clone()
	repo.Replace("sutler.hcl", `environment "dev" {}`, "environment \"dev\" {\nsign_in { acr = [\"mfa\"] }\n}")
	repo.Push()
	s.SSO.Set(Alpha, oidctest.User{IDToken: oidctest.Claims{"groups": "ml-alpha", "acr": "pwd"}})
	member = s.SignIn(Alpha)
	s.Reveal(Alpha, Login, "password").Expect(403, "use the resource's page")
	member.Post(loginPage+"/secrets/password/reveal", nil).Expect(403, "a stronger sign-in")
	link := member.Page(loginPage).Find(`data-step-up href="([^"]*)"`)
	s.SSO.Set(Alpha, InGroups("ml-alpha"))
	member.Page(member.Leave(link, Alpha)).Expect(303)
	member.CSRF = member.Page(loginPage).Input("csrf")
	member.Post(loginPage+"/secrets/password/reveal", nil).Expect(200, oldPassword)
}

func TestASecretIsKeptReplacedAndRotatedAndGoesWithItsResource(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, WithLogins(t, nil, FixedPassword))
	r := s.InReview(Login, `{"api_key": "mistyped-key"}`)
	s.Write("key", "\ufeff"+firstKey+" \r\n")
	_, err := s.CLI(Alpha, "amend", r.ID, "--secret-file", "api_key=key")
	Must(t, err)
	amended := s.Await(r, "in_review")
	s.Approve(Reviewer2, r).Expect(409)
	first := s.Land(amended, "done")
	Equal(t, "the key", lastKey(s), firstKey)

	member := s.SignIn(Alpha)
	s.Land(member.Send(loginPage+"/change", "v.size", "2", "v.api_key", " "), "done")
	Equal(t, "the key after a change that left it blank", fmt.Sprint(len(s.Effects()), " ", lastKey(s)), "4 "+firstKey)
	replacing := member.Send(loginPage+"/change", "v.api_key", " second-key-77b0\n")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+replacing.ID), "API key A secret (version ", ") → A secret (version ")
	s.Touch("fail-apply")
	s.Land(replacing, "failed")
	Equal(t, "the new key", lastKey(s), "second-key-77b0")
	s.Remove("fail-apply")
	s.Land(s.GoOn("revert", replacing, "in_review"), "cancelled")
	Equal(t, "the key after a revert", lastKey(s), firstKey)

	rotation := member.Send(loginPage + "/rotate")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+rotation.ID), "Rotations of its secrets 0 → 1")
	Equal(t, "the password during the review", s.Revealed(Alpha, Login, "password"), oldPassword)
	s.Land(rotation, "done")
	back := s.Submission("update", Login, `{}`)
	back.RollBackTo = first.ID
	s.Land(s.Await(s.Submit(Alpha, back), "in_review"), "done")
	Equal(t, "the password after a rotation and a roll back", s.Revealed(Alpha, Login, "password"), "fixed-password-1")

	const moved = "dev/beta/login/one"
	Equal(t, "a drift check with the stored key", s.CheckDrift(Login).Sync, "synced")
	s.LandTransfer(s.AskToTransfer(Alpha, Login, "beta"), Beta, "done")
	Equal(t, "the new team's password", s.Revealed(Beta, moved, "password"), "fixed-password-1")
	s.Reveal(Alpha, Login, "password").Expect(404)
	deletion := s.Submission("delete", moved, `{}`)
	deletion.Confirm = "one"
	s.Land(s.Await(s.Submit(Beta, deletion), "in_review"), "done")
	s.Reveal(Beta, moved, "password").Expect(404)
}

func TestASecretCannotBeCopiedToAnotherResource(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, WithLogins(t, nil, FixedPassword))
	s.Land(s.InReview(Login, withKey), "done")
	promotion := s.Submission("create", "prod/alpha/login/one", `{}`)
	promotion.PromoteFrom = "dev"
	s.Call(Alpha, "POST", "/requests", promotion).Expect(422, "body.values.api_key")

	repo := s.Clone()
	repo.Write("environments/dev/beta/login/copy.tfvars", regexp.MustCompile(`# sutler: secret .*\n`).FindString(s.OnMainText(LoginFile)))
	repo.Push()
	r := s.Await(s.Submit(Beta, s.Submission("sync", "dev/beta/login/copy", `{}`)), "held")
	Contains(t, r.WaitingFor, "not stored for this resource")
	s.Amend(Beta, r, `{"size": 2}`).Expect(422, "Enter it again")
	s.Amend(Beta, r, `{"api_key": "their-own-key"}`).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "beta's key", lastKey(s), "their-own-key")
	s.Land(s.Await(s.AskTo("forget", Login), "in_review"), "done")
	s.Reveal(Alpha, Login, "password").Expect(404)
}

func TestNoFormOrReplyRepeatsASecretThatWasTyped(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, WithLogins(t, nil, FixedPassword))
	member := s.SignIn(Alpha)
	form := func(pairs ...string) url.Values {
		values := url.Values{"name": {"one"}, "v.api_key": {firstKey}, "v.certificate": {firstKey}, "write_only": {"v.api_key", "v.certificate"}}
		for pair := range slices.Chunk(pairs, 2) {
			values.Set(pair[0], pair[1])
		}
		return values
	}
	var seen strings.Builder
	for _, reply := range []Reply{
		member.Page("/new/login").Expect(200, `type="password"`),
		member.Post("/new/login", form()).Expect(422, "except for secrets", "Enter it again"),
		member.Post("/new/login", form("intent", "check")).Expect(200, "sutler: secret api_key"),
		member.Post("/new/login", form("move", "preset:Large")).Expect(200, "Enter it again"),
		member.Post("/new/login", form("v.api_key", "expired-"+firstKey, "reason", "Because")).Expect(422, "That key has expired."),
		s.SignedOut().Post("/new/login", form()).Expect(401, "your secret is not kept"),
		s.Call(Alpha, "POST", "/requests/preview", s.Submission("create", Login, withKey)).Expect(200, `"valid":true`),
		s.Call(Alpha, "POST", "/requests", s.Submission("create", Login, `{"api_key": ["`+firstKey+`"]}`)).Expect(422, "JSON string"),
		s.Call(Alpha, "POST", "/requests", api.Submission{Values: s.Values(withKey)}).Expect(403),
		s.Call(Alpha, "POST", "/requests", s.Submission("create", Login, `{}`)).Expect(422, "body.values.api_key"),
		s.Call(Alpha, "GET", "/catalog", nil).Expect(200, `"writeOnly":true`),
	} {
		seen.WriteString(reply.Body)
	}
	_, err := s.CLI(Alpha, "request", Login, "--secret-env", "api_key="+firstKey, "--dry-run")
	Contains(t, fmt.Sprint(err), "The secret for api_key is empty")
	seen.WriteString(err.Error())
	s.Write("key", firstKey)
	printed, err := s.CLI(Alpha, "request", Login, "--secret-file", "api_key=key", "--secret-file", "size=key", "--dry-run")
	Contains(t, fmt.Sprint(err), "This is not a secret field")
	Absent(t, seen.String()+printed+fmt.Sprint(err)+s.OnDisk(), firstKey, "default-certificate")
}

func TestAPolicyIsNotGivenATeamsSecrets(t *testing.T) {
	t.Parallel()
	files := WithLogins(t, nil, FixedPassword)
	files["sutler.hcl"] = append(files["sutler.hcl"], "policy {}\n"...)
	files["policies/login.rego"] = []byte(`package main
warn contains sprintf("Size %v.", [input.variables.size.value])
deny contains "It has a secret." if contains(json.marshal([input, data.sutler]), "first-key")
deny contains "It has a secret." if {
	input.variables.size.value == 2
	contains(json.marshal(input), "fixed-password-0")
}`)
	s := StartNotes(t, files)
	s.Land(s.InReview(Login, withKey), "done")
	r := s.Await(s.Submit(Alpha, s.Submission("update", Login, `{"size": 2}`)), "in_review")
	page := s.SignIn(Reviewer2).Text("/requests/" + r.ID)
	Contains(t, page, "Size 2.")
	Absent(t, page, "It has a secret.")
}

func TestASecretThatARequestLeavesBehindIsNotDroppedInSilence(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, WithLogins(t, nil, FixedPassword))
	s.Land(s.InReview(Login, `{"api_key": "`+firstKey+`", "certificate": "a-certificate-5c2e"}`), "done")
	member := s.SignIn(Alpha)
	askAgainPath := func(r api.Request) string {
		s.Decide(Alpha, "cancel", r, struct{}{}).Expect(200)
		return member.Page("/requests/" + r.ID).Find(`id="ask-again"[^>]* href="([^"]*)"`)
	}
	form := member.Page(askAgainPath(member.Send(loginPage+"/change", "v.size", "2", "v.api_key", "second-key-77b0"))).Expect(200)
	help := form.All(`(Enter it again|blank to keep the stored)`)
	Equal(t, "what the two fields say", help, []string{"Enter it again", "blank to keep the stored"})
	Equal(t, "where a rotation is asked for again", askAgainPath(member.Send(loginPage+"/rotate")), loginPage)

	repo := s.Clone()
	repo.Replace(LoginFile, regexp.MustCompile(`# sutler: secret certificate .*\n`).FindString(s.OnMainText(LoginFile)), "")
	repo.Push()
	s.Call(Alpha, "GET", "/resources/"+Login, nil).Expect(200, `"sync":"out_of_sync"`)
	preview := s.Call(Alpha, "POST", "/requests/preview", s.Submission("update", Login, `{"size": 2}`)).Expect(200)
	Equal(t, "what comes along with a change", len(Decode[api.Preview](preview).NotAskedFor), 1)
}

func TestABundleTakesASecretForEachPartAndRepeatsNone(t *testing.T) {
	t.Parallel()
	files := WithLogins(t, nil, FixedPassword)
	files["sutler.hcl"] = append(files["sutler.hcl"], `bundle "app" {
  part "login" { kind = "login" }
}
`...)
	s := StartNotes(t, files)
	member := s.SignIn(Alpha)
	post := func(name, value string) Reply {
		return member.Post("/new-bundle/app", url.Values{"name": {"one"}, "v.login.api_key": {" " + firstKey + "\r\n"}, name: {value}})
	}
	seen := member.Page("/new-bundle/app").Expect(200, `name="write_only" value="v.login.api_key"`).Body +
		post("intent", "check").Expect(200).Body +
		post("intent", "preview").Expect(200, "Enter it again").Body +
		post("reason", "").Expect(422, "except for secrets", "Enter it again").Body
	s.Write("key", firstKey)
	printed, err := s.CLI(Alpha, "bundles", "request", "dev/alpha/app/one", "--secret-file", "login.size=key", "--reason", "Because")
	Contains(t, fmt.Sprint(err), "This is not a secret field")
	seen += printed + err.Error()

	page := post("reason", "Because").Expect(303).Header.Get("Location")
	b := s.AwaitBundle(api.Bundle{ID: strings.TrimPrefix(page, "/bundles/")}, "in_review")
	seen += s.SignIn(Reviewer2).Page(page).Expect(200).Body
	s.LandBundle(b, "done")
	Equal(t, "the key", lastKey(s), firstKey)
	seen += member.Page(page).Expect(200, "/secrets/password/reveal").Body
	s.DecideBundle(Alpha, "promote", b, api.BundleTerms{Reason: "It works"}).Expect(422, "body.values.login.api_key")
	Absent(t, seen, firstKey)
}
