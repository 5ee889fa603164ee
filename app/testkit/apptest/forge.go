package apptest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// forges are the hosted forges that a test can have. The lab tag adds the real Gitea.
var forges = map[string]forgetest.Start{"FakeGitHub": forgetest.StartGitHub, "FakeGitLab": forgetest.StartGitLab}

// OnEveryForge runs a test on each hosted forge, and with -short on the fake of GitHub.
func OnEveryForge(t *testing.T, test func(*testing.T, forgetest.Start)) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			if name != "FakeGitHub" {
				tier.Long(t)
			}
			t.Parallel()
			test(t, start)
		})
	}
}

// OnAnyForge runs a test that should end alike on every hosted forge, since they pass one contract suite. It takes the fake of GitHub,
// and in `make test-all` each forge.
func OnAnyForge(t *testing.T, test func(*testing.T, forgetest.Start)) {
	if tier.IsExhaustive() {
		OnEveryForge(t, test)
		return
	}
	t.Parallel()
	test(t, forgetest.StartGitHub)
}

// OnForge is `sutler serve` with the company's repo on a hosted forge, whose main is protected as the docs ask.
type OnForge struct {
	*Server
	Site forgetest.Site
}

// HookSecret signs the forge's webhook deliveries.
const HookSecret = "hook-secret-77d0"

// NewOnForge sets a server up on a new site. extra is laid over the company's repo.
func NewOnForge(t *testing.T, start forgetest.Start, extra scaffold.Files) OnForge {
	t.Helper()
	files := maps.Clone(Company)
	maps.Copy(files, extra)
	site := start(t, testrepo.New(t, files))
	site.Protect(forgetest.Gated)
	return OnForge{NewServer(t).ForNotes().BehindFakeSSO(), site}.Connect(site.Settings)
}

// Connect adds the forge's settings to the server's.
func (s OnForge) Connect(to hosted.Settings) OnForge {
	s.Env = append(s.Env, "SUTLER_FORGE="+to.Kind, "SUTLER_FORGE_URL="+to.URL, "SUTLER_FORGE_REPO="+to.Repo, "SUTLER_FORGE_TOKEN="+to.Token,
		"SUTLER_FORGE_POLL="+to.Poll.String())
	if to.AppID != 0 {
		s.Env = append(s.Env, fmt.Sprint("SUTLER_FORGE_APP_ID=", to.AppID), "SUTLER_FORGE_APP_KEY_FILE="+to.AppKeyFile)
	}
	return s
}

// OnlyWebhooks leaves the server no other way to learn of anything.
func (s OnForge) OnlyWebhooks() OnForge {
	s.Env = append(s.Env, "SUTLER_WEBHOOK_SECRET="+HookSecret, "SUTLER_FORGE_POLL=1h")
	return s
}

// Open starts the server, and has everyone make a token.
func (s OnForge) Open() OnForge {
	s.T.Helper()
	s.Start().MakeTokens()
	return s
}

// MR returns the page of the request's merge request.
func (s OnForge) MR(r api.Request) forgetest.View { return s.Site.MRs()[r.MergeRequest.Number-1] }

// AwaitComment returns the merge request once its one comment has those words.
func (s OnForge) AwaitComment(r api.Request, words string) (view forgetest.View) {
	s.T.Helper()
	forgetest.Await(s.T, "the comment says "+words, func() bool {
		view = s.MR(r)
		return slices.ContainsFunc(view.Comments, func(comment string) bool { return strings.Contains(comment, words) })
	})
	Equal(s.T, "comments", len(view.Comments), 1)
	return view
}

// Deliver posts a webhook delivery, signed with that secret.
func (s OnForge) Deliver(body, secret string, headers ...string) Reply {
	s.T.Helper()
	signed := http.Header{}
	forgetest.SignDelivery(s.Site.Settings.Kind, signed, []byte(body), secret)
	for name := range signed {
		headers = append(headers, name, signed.Get(name))
	}
	return Send(s.T, http.DefaultClient, "POST", s.URL+"/webhook", strings.NewReader(body), headers...)
}
