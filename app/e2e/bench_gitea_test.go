//go:build lab

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// giteaRepo reaches a site directly and by token. A password would cost Gitea a slow hash at every call.
type giteaRepo struct {
	t           testing.TB
	name, token string
}

func reach(t testing.TB, site forgetest.Site) giteaRepo {
	return giteaRepo{t, site.Settings.Repo, site.Hand.(*forgetest.Gitea).TokenOf(forgetest.Colleague, "write:repository", "write:issue")}
}

func (g giteaRepo) call(method, path, body string) Reply {
	g.t.Helper()
	return Send(g.t, http.DefaultClient, method, lab(g.t, "GITEA")+"/api/v1/repos/"+g.name+path, strings.NewReader(body),
		"Authorization", "token "+g.token, "Content-Type", "application/json")
}

func (g giteaRepo) awaitComment(number int, words string) {
	g.t.Helper()
	Eventually(g.t, "a comment says "+words, func() bool {
		return strings.Contains(g.call("GET", fmt.Sprintf("/issues/%d/comments", number), "").Body, words)
	})
}

// settle outlasts what Gitea does in the background after a push or a merge.
func settle() { time.Sleep(2 * time.Second) }

func BenchmarkAgainstAtlantis(b *testing.B) {
	needAtlantis(b)
	for _, w := range []load{plain, dnsRecord} {
		b.Run(w.name, func(b *testing.B) {
			own := forgetest.NewGitea(b, writeRepo(b, benchFiles(b)))
			own.Protect(forgetest.Gated)
			own.Settings.URL, own.Settings.Poll = lab(b, "GITEA"), time.Minute
			s := OnForge{Server: newBenched(b), Site: own}.Connect(own.Settings).OnlyWebhooks().Start()
			own.AddHook(s.URL+"/webhook", HookSecret)
			peer := forgetest.NewGitea(b, writeRepo(b, scaffold.Files{"README.md": []byte("Roots\n")}))
			startAtlantis(b, peer, forgetest.Bot, byHandEnv(s))

			ours, theirs, page, clone, took := reach(b, own), reach(b, peer), s.SignIn(Alpha), peer.Clone(b), timings{}
			for range 7 {
				branch, number := freshName(), 0
				clone.Git("fetch", "--quiet")
				clone.Git("checkout", "--quiet", "-b", branch, "origin/main")
				for name, content := range w.root(b) {
					clone.Write(branch+"/"+name, string(content))
				}
				clone.Push()
				settle()
				took.time("atlantis-plan", func() {
					number = Decode[struct{ Number int }](theirs.call("POST", "/pulls", fmt.Sprintf(`{"head": %q, "base": "main", "title": %[1]q}`, branch)).Expect(201)).Number
					theirs.awaitComment(number, "to add")
				})
				settle()
				var r api.Request
				took.time("plan", func() {
					r = watch(page, askFor(s, w), "in_review")
					ours.awaitComment(r.MergeRequest.Number, "to add")
				})
				settle()
				took.time("atlantis-apply", func() {
					theirs.call("POST", fmt.Sprintf("/issues/%d/comments", number), `{"body": "atlantis apply"}`).Expect(201)
					Eventually(b, "Atlantis has merged", func() bool { return theirs.call("GET", fmt.Sprintf("/pulls/%d/merge", number), "").Status == 204 })
				})
				settle()
				took.time("apply", func() { s.Approve(Reviewer2, r).Expect(200); watch(page, r, "done") })
			}
			took.report(b, "plan", "atlantis-plan", "apply", "atlantis-apply")
		})
	}
}
