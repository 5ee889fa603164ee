package stories

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

const plainModule = `
variable "url" { default = "" }
resource "terraform_data" "it" { input = "v1" }
output "url" { value = var.url }
`

// newPlain sets a server up with the kind plain, which is quick to plan.
func newPlain(t *testing.T, form string, env ...string) *Server {
	s := NewNotes(t, scaffold.Files{"modules/plain/main.tf": []byte(plainModule), "modules/plain/form.hcl": []byte(form), "sutler.hcl": []byte(`
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {
  delete { grace = "1h" }
}
kind "plain" { module = "modules/plain" }
kind "note" { module = "modules/note" }`)})
	s.Env = append(s.Env, env...)
	return s
}

func needingAttention(s *Server, who string) (list []string) {
	s.T.Helper()
	for _, r := range Decode[[]api.Listed](s.Call(who, "GET", "/attention", nil).Expect(200)) {
		list = append(list, r.ID+": "+r.SyncDetail)
	}
	return list
}

func TestWhatPeopleChangeInGitIsNoticedAndAppliedOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	s := newPlain(t, "").Start()
	s.Land(s.InReview("dev/alpha/plain/a", `{}`), "done")
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/plain/b", `{"url": "b"}`)), "in_review"), "done")
	repo := s.Clone()
	repo.Replace("environments/dev/alpha/plain/a.tfvars", "# Values", "# Only a comment. Values")
	repo.Write("environments/dev/alpha/plain/new.tfvars", "url = \"by hand\"\n")
	repo.Git("rm", "--quiet", "environments/dev/beta/plain/b.tfvars")
	repo.Push()
	added, removed := "dev/alpha/plain/new: Its file was added to the repository by hand, and has never been applied.", "dev/beta/plain/b: Its configuration was removed from the repository, but the resource has not been deleted."
	Equal(t, "for an admin, and for each team", [][]string{needingAttention(s, Admin), needingAttention(s, Alpha), needingAttention(s, Beta)}, [][]string{{added, removed}, {added}, {removed}})
	s.Call(Beta, "GET", "/resources/dev/alpha/plain/new", nil).Expect(404)
	s.Call(Alpha, "POST", "/requests", s.Submission("update", "dev/alpha/plain/new", `{"url": "x"}`)).Expect(409, "added by hand")

	r := s.Land(s.SignIn(Alpha).Send("/resources/dev/alpha/plain/new/sync"), "done")
	Equal(t, "its merge request", r.MergeRequest, nil)
	s.Land(s.SignIn(Beta).Send("/resources/dev/beta/plain/b/change"), "done")
	Equal(t, "the outputs", []string{s.Output("dev/alpha/plain/new", "url"), s.Output("dev/beta/plain/b", "url")}, []string{"by hand", "b"})
	Equal(t, "what is left", needingAttention(s, Admin), nil)

	repo.Git("pull", "--quiet")
	repo.Replace("modules/plain/main.tf", "v1", "v2")
	repo.Push()
	Contains(t, s.SignIn(Reviewer2).Text("/attention"), "not been applied yet to 3 resources in dev")
	s.SignIn(Beta).Post("/attention/sync", url.Values{"kind": {"plain"}}).Expect(200, "Opened 1 request")
	opened := Decode[api.Rollout](s.Call(Reviewer1, "POST", "/attention/sync?kind=Plain", nil).Expect(200)).Opened
	Equal(t, "requests for the rest", len(opened), 2)
	r = s.Await(opened[0], "in_review")
	s.Approve(Reviewer1, r).Expect(403)
	Equal(t, "the plan", *s.Land(r, "done").Plan, api.Plan{Change: 1})
	Equal(t, "sync", []string{s.Resource("dev/alpha/plain/a").Sync, s.Resource("dev/beta/plain/b").Sync}, []string{"synced", "out_of_sync"})
}

func TestAScheduledCheckThatFailsSaysUnknownAndTellsNoSecret(t *testing.T) {
	t.Parallel()
	s := newPlain(t, "", "SUTLER_DRIFT_EVERY=2s").Start()
	s.Land(s.InReview(Note, `{}`), "done")
	Eventually(t, "it is checked unasked", func() bool { return !s.Resource(Note).CheckedAt.IsZero() })
	Equal(t, "sync", s.Resource(Note).Sync, "synced")
	s.Engine.Fail("plan", "denied: "+CloudKey)
	r := s.CheckDrift(Note)
	Equal(t, "the three answers", []string{r.Sync, r.LastOperation.Phase, r.Health}, []string{"unknown", "done", "unknown"})
	Contains(t, s.SignIn(Alpha).Text("/resources/"+Note), "denied: (sensitive)")
	Absent(t, s.Call(Admin, "GET", "/resources/"+Note, nil).Body, CloudKey)
	Equal(t, "side effects", len(s.Effects()), 1)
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
	s.Write("server.hcl", fmt.Sprintf("health { allow = [%q] }", service.Listener.Addr()))
	s.Start().Land(s.InReview("dev/alpha/plain/up", fmt.Sprintf(`{"url": %q}`, service.URL)), "done")
	s.Land(s.InReview("dev/alpha/plain/stray", fmt.Sprintf(`{"url": %q}`, stray.URL)), "done")
	s.AwaitHealth("dev/alpha/plain/up", "healthy")
	Contains(t, s.AwaitHealth("dev/alpha/plain/stray", "unknown").HealthDetail, "does not allow")

	status.Store(http.StatusServiceUnavailable)
	before := calls.Load()
	Eventually(t, "it has failed three times", func() bool { return calls.Load() > before+3 })
	Equal(t, "sync beside it", s.AwaitHealth("dev/alpha/plain/up", "unhealthy").Sync, "synced")
	Equal(t, "times that its team was told", strings.Count(s.SignIn(Alpha).Text("/notifications"), "answers with status 503"), 1)
	Equal(t, "calls to where it may not go", strayCalls.Load(), 0)
}
