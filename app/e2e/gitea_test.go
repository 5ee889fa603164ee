//go:build lab

package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// gitea administers the lab's Gitea, which outlives a test, so every name ends in a suffix.
type gitea struct {
	t      *testing.T
	suffix string
	teams  map[string]int
}

func (g gitea) call(method, path, body string, args ...any) Reply {
	g.t.Helper()
	login := base64.StdEncoding.EncodeToString([]byte(lab(g.t, "GITEA_USER") + ":" + lab(g.t, "GITEA_PASSWORD")))
	return Send(g.t, http.DefaultClient, method, lab(g.t, "GITEA")+"/api/v1"+path, bytes.NewReader(fmt.Appendf(nil, body, args...)),
		"Authorization", "Basic "+login, "Content-Type", "application/json")
}

// newGitea makes an organisation with these teams, and in each a user of the team's name.
func newGitea(t *testing.T, teams ...string) gitea {
	g := gitea{t, "-" + strings.ToLower(rand.Text()[:5]), map[string]int{}}
	g.call("POST", "/orgs", `{"username": %q, "visibility": "private"}`, "ml"+g.suffix).Expect(201)
	for _, name := range teams {
		made := g.call("POST", "/orgs/ml"+g.suffix+"/teams", `{"name": %q, "permission": "read", "units": ["repo.code"]}`, name).Expect(201)
		g.teams[name] = Decode[struct{ ID int }](made).ID
		g.call("POST", "/admin/users", `{"username": "%s", "email": "%[1]s@lab.test", "password": %q, "must_change_password": false}`,
			name+g.suffix, forgetest.GiteaPassword).Expect(201)
		g.membership("PUT", name, name)
	}
	return g
}

func (g gitea) membership(method, user, team string) {
	g.t.Helper()
	g.call(method, fmt.Sprintf("/teams/%d/members/%s", g.teams[team], user+g.suffix), "").Expect(204)
}

// signIn opens a page of the portal in a new browser, and goes through Gitea's login and consent.
func (g gitea) signIn(page, user string, expected ...string) browser {
	g.t.Helper()
	b := openBrowser(g.t, expected...)
	b.do(chromedp.Navigate(page))
	b.photograph("sign-in")
	b.follow("#sso")
	b.fill("#user_name", user+g.suffix)
	b.fill("#password", forgetest.GiteaPassword)
	b.follow(`form[action="/user/login"] button`)
	b.follow("#authorize-app")
	b.sees("#profile", user+g.suffix)
	return b
}

func TestBrowserSignsInThroughGiteaWhoseGroupsDecideWhatItSees(t *testing.T) {
	t.Parallel()
	g := newGitea(t, "alpha", "beta", "platform", "admins")
	s := NewNotes(t, scaffold.Files{"sutler.hcl": fmt.Appendf(nil, `
contact = "#platform-help"
reviewers { groups = ["%[1]s:platform"] }
admins { groups = ["%[1]s:admins"] }
team "alpha" { groups = ["%[1]s:alpha"] }
team "beta" { groups = ["%[1]s:beta"] }
environment "dev" {}
environment "prod" {
  sign_in { max_age = "1h" }
}
kind "note" { module = "modules/note" }
kind "gpu" {
  module = "modules/note"
  teams  = ["beta"]
}`, "ml"+g.suffix)}).ChoosePort()
	client := Decode[struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}](g.call("POST", "/user/applications/oauth2", `{"name": %q, "confidential_client": true, "redirect_uris": [%q]}`,
		"Sutler"+g.suffix, s.URL+"/auth/callback").Expect(201))
	s.Env = append(s.Env, "SUTLER_GROUPS_RECHECK=1s")
	s.AsServe(lab(t, "GITEA")+"/", client.ID, client.Secret).Start()

	engineer := g.signIn(s.URL+"/profile", "alpha")
	engineer.sees("#roles", "Member of team alpha granted through ml"+g.suffix+":alpha")
	engineer.photograph("profile")
	engineer.follow(`a[href="/tokens"]`)
	engineer.fill("#token-name", "laptop")
	engineer.do(chromedp.SetValue(chromedp.CSS("#token-team"), ""))
	engineer.follow("#make-token")
	engineer.photograph("tokens")
	s.Tokens = map[string]string{Alpha: engineer.text("#secret")}
	engineer.follow(`nav a[href="/"]`)
	Equal(t, "alpha's catalog", engineer.text(".kinds"), "Note")
	dev, prod := s.Submit(Alpha, s.Submission("create", Note, `{}`)), s.Submit(Alpha, s.Submission("create", "prod/alpha/note/two", `{}`))

	other := g.signIn(s.URL+"/requests", "beta", "status of 404")
	other.sees("main", "No requests yet")
	other.follow(`nav a[href="/"]`)
	Equal(t, "beta's catalog", other.text(".kinds"), "Note GPU")
	other.do(chromedp.Navigate(dev.URL))
	other.sees("main", "nothing here that you can see")

	reviewer := g.signIn(dev.URL, "platform", "status of 403")
	reviewer.follow("#approve")
	reviewer.sees("#waiting-for", "ready to use")
	reviewer.do(chromedp.Navigate(prod.URL))
	reviewer.sees("#review", "at most 1 hour old")
	reviewer.photograph("step-up")
	reviewer.follow("#step-up")
	reviewer.sees("main", "reported no time (auth_time)") // Gitea has no max_age, and Sutler does not take that for a yes.
	reviewer.photograph("shortfall")

	g.membership("DELETE", "alpha", "alpha")
	Eventually(t, "the token loses the team", func() bool { return s.Call(Alpha, "GET", "/requests/"+dev.ID, nil).Status == 404 })
	engineer.do(chromedp.Navigate(s.URL))
	engineer.sees("main", "Ask #platform-help")
	engineer.photograph("no-team")
	g.call("DELETE", "/admin/users/alpha"+g.suffix+"?purge=true", "").Expect(204)
	Eventually(t, "the token of a deleted user stops", func() bool { return s.Call(Alpha, "GET", "/requests", nil).Status == 401 })

	overseer := g.signIn(s.URL+"/people", "admins")
	overseer.sees("main", "Has to sign in again")
	overseer.photograph("people")
	overseer.follow(`nav a[href="/audit"]`)
	overseer.photograph("audit")
	overseer.fill("#actor", "Platform")
	overseer.follow("#filter")
	overseer.sees("#entries", "request.approve dev/alpha/note/one")
	overseer.follow(`form[action="/sign-out"] button`)
	overseer.do(chromedp.Navigate(s.URL + "/audit"))
	overseer.sees("h1", "Sign in")
}
