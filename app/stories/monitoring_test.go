package stories

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestMetricsAndLogsTellWhatHappenedAndNoSecret(t *testing.T) {
	t.Parallel()
	s := NewOnForge(t, forgetest.StartGitHub, nil)
	s.Env = append(s.Env, "SUTLER_METRICS_TOKEN="+MetricsToken+"\n")
	s.Open()
	Send(t, http.DefaultClient, "GET", s.URL+"/metrics", nil).Expect(401)
	Send(t, http.DefaultClient, "GET", s.URL+"/metrics", nil, "Authorization", "Bearer "+s.Tokens[Admin]).Expect(401)
	s.AwaitMetrics(`sutler_request_outcomes_total{environment="prod",outcome="failed"} 0`, `sutler_workers{environment="prod"} 1`, `sutler_database_up 1`, `sutler_forge_errors_total 0`)

	s.Site.Line.Answer(forgetest.Opening, 1, http.StatusBadGateway, "trouble")
	good, bad := s.InReview(Note, `{}`), s.InReview("dev/alpha/note/two", `{"fault": "apply"}`)
	s.AwaitMetrics(`sutler_open_requests{environment="dev",phase="in_review"} 2`, `sutler_forge_errors_total 1`, `sutler_step_errors_total{step="propose"} 1`)
	s.Land(good, "done")
	s.Land(bad, "failed")
	metrics := s.AwaitMetrics(
		`sutler_request_outcomes_total{environment="dev",outcome="done"} 1`, `sutler_request_outcomes_total{environment="dev",outcome="failed"} 1`,
		`sutler_open_requests{environment="dev",phase="failed"} 1`, `sutler_open_requests{environment="dev",phase="in_review"} 0`,
		`sutler_review_duration_seconds_count{environment="dev"} 2`, `sutler_queue_depth{environment="dev",queue="reports"} 0`,
		`sutler_run_duration_seconds_count{environment="dev",purpose="plan",result="succeeded"} 2`,
		`sutler_run_duration_seconds_count{environment="dev",purpose="apply",result="errored"} 1`,
		`sutler_longest_wait_seconds{environment="dev",turn="reviewers"} 0`)
	Absent(t, metrics, "alpha", `sutler_longest_wait_seconds{environment="dev",turn="team"} 0`+"\n")

	s.Stop(syscall.SIGTERM)
	lines := s.LogLines()
	for id, result := range map[string]string{good.ID: "succeeded", bad.ID: "errored"} {
		i := slices.IndexFunc(lines, func(l LogLine) bool { return l.Request == id && l.Msg == "run ended" && l.Purpose == "apply" })
		if i < 0 || lines[i].Result != result || lines[i].Run == "" {
			t.Fatalf("no line says that the apply of %s has %s", id, result)
		}
		var output []string
		for _, l := range lines {
			if l.Msg == "apply output" && l.Request == id && l.Run == lines[i].Run && l.Environment == "dev" {
				output = append(output, l.Line)
			}
		}
		Contains(t, strings.Join(output, "\n"), "(local-exec): the effect has begun", "phase: apply")
	}
	Contains(t, fmt.Sprint(lines), "{INFO request approved "+good.ID, "{WARN request failed "+bad.ID)
	Absent(t, fmt.Sprint(lines)+s.Read("server.log"), SecretToken, CloudKey, "For a test", s.Tokens[Alpha], s.Site.Settings.Token)
}
