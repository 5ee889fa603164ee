package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

const plainModule = `
variable "url" { default = "" }
resource "terraform_data" "it" { input = "v1" }
output "url" { value = var.url }
`

// newPlain sets a server up with the kind plain, which is quick to plan.
func newPlain(t *testing.T, form string, env ...string) *server {
	s := newNotes(t, scaffold.Files{"modules/plain/main.tf": []byte(plainModule), "modules/plain/form.hcl": []byte(form), "sutler.hcl": []byte(`
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {
  delete { grace = "4s" }
}
kind "plain" { module = "modules/plain" }
kind "note" { module = "modules/note" }`)})
	s.env = append(s.env, env...)
	return s
}

func (s *server) needingAttention(who string) (list []string) {
	s.t.Helper()
	for _, r := range decode[[]api.Listed](s.call(who, "GET", "/attention", nil).expect(200)) {
		list = append(list, r.ID+": "+r.SyncDetail)
	}
	return list
}

func TestWhatPeopleChangeInGitIsNoticedAndAppliedOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	s := newPlain(t, "").start()
	s.land(s.inReview("dev/alpha/plain/a", `{}`), "done")
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/plain/b", `{"url": "b"}`)), "in_review"), "done")
	repo := s.clone()
	repo.Replace("environments/dev/alpha/plain/a.tfvars", "# Values", "# Only a comment. Values")
	repo.Write("environments/dev/alpha/plain/new.tfvars", "url = \"by hand\"\n")
	repo.Git("rm", "--quiet", "environments/dev/beta/plain/b.tfvars")
	repo.Push()
	added, removed := "dev/alpha/plain/new: Its file was added to git by hand, and has never been applied.", "dev/beta/plain/b: Its values were removed from git, and it has not been destroyed."
	equal(t, "for an admin, and for each team", [][]string{s.needingAttention(admin), s.needingAttention(alpha), s.needingAttention(beta)}, [][]string{{added, removed}, {added}, {removed}})
	s.call(beta, "GET", "/resources/dev/alpha/plain/new", nil).expect(404)
	s.call(alpha, "POST", "/requests", s.wish("update", "dev/alpha/plain/new", `{"url": "x"}`)).expect(409, "added by hand")

	r := s.land(s.signIn(alpha).send("/resources/dev/alpha/plain/new/sync"), "done")
	equal(t, "its merge request", r.MergeRequest, nil)
	s.land(s.signIn(beta).send("/resources/dev/beta/plain/b/change"), "done")
	equal(t, "the outputs", []string{s.output("dev/alpha/plain/new", "url"), s.output("dev/beta/plain/b", "url")}, []string{"by hand", "b"})
	equal(t, "what is left", s.needingAttention(admin), nil)

	repo.Git("pull", "--quiet")
	repo.Replace("modules/plain/main.tf", "v1", "v2")
	repo.Push()
	contains(t, s.signIn(reviewer2).text("/attention"), "has changed under 3 resources in dev")
	s.signIn(beta).post("/attention/sync", url.Values{"kind": {"plain"}}).expect(200, "Opened 1 request")
	opened := decode[api.Rollout](s.call(reviewer1, "POST", "/attention/sync?kind=Plain", nil).expect(200)).Opened
	equal(t, "requests for the rest", len(opened), 2)
	r = s.await(opened[0], "in_review")
	s.approve(reviewer1, r).expect(403)
	equal(t, "the plan", *s.land(r, "done").Plan, api.Plan{Change: 1})
	equal(t, "sync", []string{s.resource("dev/alpha/plain/a").Sync, s.resource("dev/beta/plain/b").Sync}, []string{"synced", "out_of_sync"})
}

func TestAScheduledCheckThatFailsSaysUnknownAndTellsNoSecret(t *testing.T) {
	t.Parallel()
	s := newPlain(t, "", "SUTLER_DRIFT_EVERY=2s").start()
	s.land(s.inReview(note, `{}`), "done")
	eventually(t, "it is checked unasked", func() bool { return !s.resource(note).CheckedAt.IsZero() })
	equal(t, "sync", s.resource(note).Sync, "synced")
	script := s.read("engine")
	s.write("failing", strings.Replace(script, "exec ", `[ "$1" != plan ] || { echo "denied: $CLOUD_KEY"; exit 1; }`+"\nexec ", 1))
	must(t, os.Rename(s.scratch+"/failing", s.scratch+"/engine"))
	r := s.checked(note)
	equal(t, "the three answers", []string{r.Sync, r.LastOperation.Phase, r.Health}, []string{"unknown", "done", "unknown"})
	contains(t, s.signIn(alpha).text("/resources/"+note), "denied: (sensitive)")
	absent(t, s.call(admin, "GET", "/resources/"+note, nil).body, cloudKey)
	equal(t, "side effects", len(s.effects()), 1)
}

func TestHealthIsAskedOnlyWhereTheConfigAllowsAndItsLossIsToldOnce(t *testing.T) {
	t.Parallel()
	var strayCalls, calls, status atomic.Int32
	stray := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayCalls.Add(1) }))
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, stray.URL, int(status.Load()))
	}))
	t.Cleanup(stray.Close)
	t.Cleanup(service.Close)
	status.Store(http.StatusFound)
	s := newPlain(t, `health "http" { url = output.url }`, "SUTLER_HEALTH_EVERY=1s")
	s.write("server.hcl", fmt.Sprintf("health { allow = [%q] }", service.Listener.Addr()))
	s.start().land(s.inReview("dev/alpha/plain/up", fmt.Sprintf(`{"url": %q}`, service.URL)), "done")
	s.land(s.inReview("dev/alpha/plain/stray", fmt.Sprintf(`{"url": %q}`, stray.URL)), "done")
	s.probed("dev/alpha/plain/up", "healthy")
	contains(t, s.probed("dev/alpha/plain/stray", "unknown").HealthDetail, "does not allow")

	status.Store(http.StatusServiceUnavailable)
	before := calls.Load()
	eventually(t, "it has failed three times", func() bool { return calls.Load() > before+3 })
	equal(t, "sync beside it", s.probed("dev/alpha/plain/up", "unhealthy").Sync, "synced")
	equal(t, "times that its team was told", strings.Count(s.signIn(alpha).text("/notifications"), "answers with status 503"), 1)
	equal(t, "calls to where it may not go", strayCalls.Load(), 0)
}
