package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// forges are those that onEachForge uses. The lab tag adds the real Gitea.
var forges = map[string]forgetest.Start{"FakeGitHub": forgetest.StartGitHub, "FakeGitLab": forgetest.StartGitLab}

func onEachForge(t *testing.T, test func(*testing.T, forgetest.Start)) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, start) })
	}
}

// sited is `sutler serve` with the company's repo on a hosted forge, whose main is protected as the docs ask.
type sited struct {
	*server
	site forgetest.Site
}

const hookSecret = "hook-secret-77d0"

func newSited(t *testing.T, start forgetest.Start, extra scaffold.Files) sited {
	t.Helper()
	files := maps.Clone(company)
	maps.Copy(files, extra)
	site := start(t, testrepo.New(t, files))
	site.Protect(forgetest.Gated)
	return sited{newServer(t).forNotes().behindFake(), site}.connect(site.Settings)
}

func (s sited) connect(to hosted.Settings) sited {
	s.env = append(s.env, "SUTLER_FORGE="+to.Kind, "SUTLER_FORGE_URL="+to.URL, "SUTLER_FORGE_REPO="+to.Repo, "SUTLER_FORGE_TOKEN="+to.Token,
		"SUTLER_FORGE_POLL="+to.Poll.String())
	if to.AppID != 0 {
		s.env = append(s.env, fmt.Sprint("SUTLER_FORGE_APP_ID=", to.AppID), "SUTLER_FORGE_APP_KEY_FILE="+to.AppKeyFile)
	}
	return s
}

// onlyWebhooks leaves the server no other way to learn of anything.
func (s sited) onlyWebhooks() sited {
	s.env = append(s.env, "SUTLER_WEBHOOK_SECRET="+hookSecret, "SUTLER_FORGE_POLL=1h")
	return s
}

func (s sited) open() sited {
	s.t.Helper()
	s.start().makeTokens()
	return s
}

func (s sited) mr(r api.Request) forgetest.View { return s.site.MRs()[r.MergeRequest.Number-1] }

// awaitComment returns the merge request once its one comment has those words.
func (s sited) awaitComment(r api.Request, words string) (view forgetest.View) {
	s.t.Helper()
	forgetest.Await(s.t, "the comment says "+words, func() bool {
		view = s.mr(r)
		return slices.ContainsFunc(view.Comments, func(comment string) bool { return strings.Contains(comment, words) })
	})
	equal(s.t, "comments", len(view.Comments), 1)
	return view
}

func (s sited) awaitApprovalCheck(number int, want forge.CheckState) {
	s.t.Helper()
	forgetest.Await(s.t, "the approval check is "+string(want), func() bool { return s.site.MRs()[number-1].Checks[forge.ApprovalCheck] == want })
}

// awaitLooks returns once a look at the forge that began after the call has ended.
func (s sited) awaitLooks() {
	s.t.Helper()
	fetches := func() int { return len(s.site.Line.Calls(forgetest.Listing)) }
	before := fetches()
	eventually(s.t, "the forge has been polled", func() bool { return fetches() >= before+4 })
}

func (s sited) checkout(r api.Request) testrepo.Checkout {
	s.t.Helper()
	repo := s.site.Clone(s.t)
	repo.Git("checkout", "--quiet", "sutler/"+r.ID+"/1")
	return repo
}

func (s sited) deliver(body, secret string, headers ...string) reply {
	s.t.Helper()
	signed := http.Header{}
	forgetest.SignDelivery(s.site.Settings.Kind, signed, []byte(body), secret)
	for name := range signed {
		headers = append(headers, name, signed.Get(name))
	}
	return send(s.t, http.DefaultClient, "POST", s.URL+"/webhook", strings.NewReader(body), headers...)
}
