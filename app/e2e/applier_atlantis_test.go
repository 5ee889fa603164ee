//go:build lab

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// realAtlantis is worked as people do, by comments.
type realAtlantis struct {
	External
	repo giteaRepo
}

// command returns Atlantis's answer, the first that has words which only an answer to that verb has.
func (a realAtlantis) command(r api.Request, verb, words string) (answer string) {
	a.T.Helper()
	type comment struct{ Body string }
	path := fmt.Sprintf("/issues/%d/comments", r.MergeRequest.Number)
	before := len(Decode[[]comment](a.repo.call("GET", path, "")))
	a.Site.Comment(forgetest.Maintainer, r.MergeRequest.Number, "atlantis "+verb)
	Eventually(a.T, "Atlantis answers "+verb, func() bool {
		for _, c := range Decode[[]comment](a.repo.call("GET", path, ""))[before:] {
			if strings.Contains(c.Body, words) {
				answer = c.Body
			}
		}
		return answer != ""
	})
	a.T.Logf("atlantis %s on #%d:\n%s", verb, r.MergeRequest.Number, answer)
	return answer
}

// Plan first lets Atlantis finish the plan that it starts by itself on each commit.
func (a realAtlantis) Plan(r api.Request) {
	a.T.Helper()
	Eventually(a.T, "Atlantis has planned by itself", func() bool { state := a.MR(r).Checks["atlantis/plan"]; return state != "" && state != forge.Pending })
	settle()
	Contains(a.T, a.command(r, "plan", "Ran Plan"), "1 to add")
}

func (a realAtlantis) Apply(r api.Request) string {
	settle()
	return a.command(r, "apply", "Ran Apply")
}

func TestLabTheDocumentedWorkflowOnARealAtlantis(t *testing.T) {
	needAtlantis(t)
	t.Parallel()
	s, tokens := NewExternal(t, forgetest.StartGitea, ByStatuses+"gate = true"), t.TempDir()
	Must(t, os.Mkdir(filepath.Join(tokens, "disks"), 0o700))
	Must(t, os.WriteFile(filepath.Join(tokens, "disks", "default"), []byte(s.Token+"\n"), 0o600))
	workflow, err := filepath.Abs("../../docs/appliers/atlantis-repos.yaml")
	Must(t, err)
	startAtlantis(t, s.Site, forgetest.Colleague, []string{"SUTLER_URL=" + s.URL, "SUTLER_TOKENS=" + tokens}, "--repo-config="+workflow, "--automerge=false")
	applyThenMerge(s, realAtlantis{s, reach(t, s.Site)})
}
