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
)

// realAtlantis is worked as people do, by comments.
type realAtlantis struct {
	outside
	repo giteaRepo
}

// command returns Atlantis's answer, the first that has words which only an answer to that verb has.
func (a realAtlantis) command(r api.Request, verb, words string) (answer string) {
	a.t.Helper()
	type comment struct{ Body string }
	path := fmt.Sprintf("/issues/%d/comments", r.MergeRequest.Number)
	before := len(decode[[]comment](a.repo.call("GET", path, "")))
	a.site.Comment(forgetest.Maintainer, r.MergeRequest.Number, "atlantis "+verb)
	eventually(a.t, "Atlantis answers "+verb, func() bool {
		for _, c := range decode[[]comment](a.repo.call("GET", path, ""))[before:] {
			if strings.Contains(c.Body, words) {
				answer = c.Body
			}
		}
		return answer != ""
	})
	a.t.Logf("atlantis %s on #%d:\n%s", verb, r.MergeRequest.Number, answer)
	return answer
}

// plan first lets Atlantis finish the plan that it starts by itself on each commit.
func (a realAtlantis) plan(r api.Request) {
	a.t.Helper()
	eventually(a.t, "Atlantis has planned by itself", func() bool { state := a.mr(r).Checks["atlantis/plan"]; return state != "" && state != forge.Pending })
	settle()
	contains(a.t, a.command(r, "plan", "Ran Plan"), "1 to add")
}

func (a realAtlantis) apply(r api.Request) string {
	settle()
	return a.command(r, "apply", "Ran Apply")
}

func TestLabTheDocumentedWorkflowOnARealAtlantis(t *testing.T) {
	needAtlantis(t)
	t.Parallel()
	s, tokens := newOutside(t, forgetest.StartGitea, byStatuses+"gate = true"), t.TempDir()
	must(t, os.Mkdir(filepath.Join(tokens, "disks"), 0o700))
	must(t, os.WriteFile(filepath.Join(tokens, "disks", "default"), []byte(s.token+"\n"), 0o600))
	workflow, err := filepath.Abs("../../docs/appliers/atlantis-repos.yaml")
	must(t, err)
	startAtlantis(t, s.site, forgetest.Colleague, []string{"SUTLER_URL=" + s.URL, "SUTLER_TOKENS=" + tokens}, "--repo-config="+workflow, "--automerge=false")
	s.applyThenMerge(realAtlantis{s, reach(t, s.site)})
}
