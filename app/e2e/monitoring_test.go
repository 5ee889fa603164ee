package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
)

const metricsToken = "metrics-token-4e1b"

func (s *server) probe(path string) reply {
	s.t.Helper()
	return send(s.t, http.DefaultClient, "GET", s.URL+path, nil, "Authorization", "Bearer "+metricsToken)
}

// awaitMetrics returns once /metrics has those lines.
func (s *server) awaitMetrics(lines ...string) string {
	s.t.Helper()
	var text string
	for _, line := range lines {
		eventually(s.t, "/metrics says "+line, func() bool {
			text = s.probe("/metrics").expect(200).body
			return strings.Contains(text, "\n"+line+"\n")
		})
	}
	return text
}

type logLine struct{ Level, Msg, Request, Run, Environment, Purpose, Result, Line string }

// logLines fails on anything but JSON, apart from what `serve` says on standard output.
func (s *server) logLines() (lines []logLine) {
	s.t.Helper()
	for text := range strings.Lines(s.read("server.log")) {
		var line logLine
		if !strings.HasPrefix(text, "Sutler is serving") && !strings.HasPrefix(text, "Its redirect URI") {
			must(s.t, json.Unmarshal([]byte(text), &line))
			lines = append(lines, line)
		}
	}
	return lines
}

func TestMetricsAndLogsTellWhatHappenedAndNoSecret(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitHub, nil)
	s.env = append(s.env, "SUTLER_METRICS_TOKEN="+metricsToken+"\n")
	s.open()
	send(t, http.DefaultClient, "GET", s.URL+"/metrics", nil).expect(401)
	send(t, http.DefaultClient, "GET", s.URL+"/metrics", nil, "Authorization", "Bearer "+s.Tokens[admin]).expect(401)
	s.awaitMetrics(`sutler_request_outcomes_total{environment="prod",outcome="failed"} 0`, `sutler_workers{environment="prod"} 1`, `sutler_database_up 1`, `sutler_forge_errors_total 0`)

	s.site.Line.Answer(forgetest.Opening, 1, http.StatusBadGateway, "trouble")
	good, bad := s.inReview(note, `{}`), s.inReview("dev/alpha/note/two", `{"fault": "apply"}`)
	s.awaitMetrics(`sutler_open_requests{environment="dev",phase="in_review"} 2`, `sutler_forge_errors_total 1`, `sutler_step_errors_total{step="propose"} 1`)
	s.land(good, "done")
	s.land(bad, "failed")
	metrics := s.awaitMetrics(
		`sutler_request_outcomes_total{environment="dev",outcome="done"} 1`, `sutler_request_outcomes_total{environment="dev",outcome="failed"} 1`,
		`sutler_open_requests{environment="dev",phase="failed"} 1`, `sutler_open_requests{environment="dev",phase="in_review"} 0`,
		`sutler_review_duration_seconds_count{environment="dev"} 2`, `sutler_queue_depth{environment="dev",queue="reports"} 0`,
		`sutler_run_duration_seconds_count{environment="dev",purpose="plan",result="succeeded"} 2`,
		`sutler_run_duration_seconds_count{environment="dev",purpose="apply",result="errored"} 1`,
		`sutler_longest_wait_seconds{environment="dev",turn="reviewers"} 0`)
	absent(t, metrics, "alpha", `sutler_longest_wait_seconds{environment="dev",turn="team"} 0`+"\n")

	s.stop(syscall.SIGTERM)
	lines := s.logLines()
	for id, result := range map[string]string{good.ID: "succeeded", bad.ID: "errored"} {
		i := slices.IndexFunc(lines, func(l logLine) bool { return l.Request == id && l.Msg == "run ended" && l.Purpose == "apply" })
		if i < 0 || lines[i].Result != result || lines[i].Run == "" {
			t.Fatalf("no line says that the apply of %s has %s", id, result)
		}
		var output []string
		for _, l := range lines {
			if l.Msg == "apply output" && l.Request == id && l.Run == lines[i].Run && l.Environment == "dev" {
				output = append(output, l.Line)
			}
		}
		contains(t, strings.Join(output, "\n"), "(local-exec): the effect has begun", "phase: apply")
	}
	contains(t, fmt.Sprint(lines), "{INFO request approved "+good.ID, "{WARN request failed "+bad.ID)
	absent(t, fmt.Sprint(lines)+s.read("server.log"), secretToken, cloudKey, "For a test", s.Tokens[alpha], s.site.Settings.Token)
}

func TestAStoppingServerSeesItsApplyOutAndStartsNothing(t *testing.T) {
	t.Parallel()
	s := startCompany(t, "SUTLER_DRAIN=3m")
	r := s.startHeldApply()
	s.probe("/readyz").expect(200)
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	eventually(t, "it is no longer ready", func() bool { return s.probe("/readyz").status == http.StatusServiceUnavailable })
	s.probe("/readyz").expect(503, "it is stopping")
	s.probe("/healthz").expect(200)
	late, plans := s.submit(alpha, s.wish("create", "dev/alpha/note/late", `{}`)), s.read("plans")
	s.release("hold-apply")
	s.stop(0)
	contains(t, fmt.Sprint(s.logLines()), "{INFO request done "+r.ID)
	equal(t, "plans", s.read("plans"), plans)
	s.start().await(late, "in_review")
}

func TestInAContainerAStoppingServerStopsItsApplyGently(t *testing.T) {
	t.Parallel()
	s := startCompany(t, "SUTLER_DRAIN=0s", "SUTLER_STOP_APPLIES=true")
	r := s.startHeldApply()
	s.stop(syscall.SIGTERM)
	contains(t, fmt.Sprint(s.logLines()), "{WARN request failed "+r.ID)
	s.release("hold-apply")
	equal(t, "the lock is left", s.start().await(r, "failed").NeedsUnlock, false)
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "It was stopped because its server had to shut down.")
	// What was made before the stop is in the state. Only the effect, which was cut off, is made anew.
	s.decide(alpha, "retry", r, nil).expect(200)
	equal(t, "objects to add", s.await(r, "in_review").Plan.Add, 1)
}

func TestUnsafeOrMisspeltSettingsAreRefusedAtStart(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil).behindFake()
	s.env = append(s.env, "SUTLER_DATABASE_URL=") // Each case says which database it has.
	const postgres, gitea = "--database-url=postgres://127.0.0.1:1/none", "--forge=gitea --forge-url=http://127.0.0.1:1 --forge-repo=a/b --forge-token=t"
	for args, want := range map[string]string{
		"--role=Web":                                                  "cannot share SQLite",
		"--environments=prod " + gitea:                                "cannot share SQLite",
		"--role=worker " + postgres:                                   "cannot share the embedded forge",
		"--role=worker " + postgres + " " + gitea:                     "one secret key between them",
		"--role=worker --secret-key-file=k " + postgres + " " + gitea: "replicas need --base-url",
		"--role=web --environments=dev":                               "a web node serves them all",
		"--role=runner":                                               "has to be web, worker or both",
		"--worker-lost-after=1s":                                      "only busy",
		"--log-format=xml":                                            "has to be json or text",
		"--log-level=loud":                                            "has to be info, warn or error",
		"--log-days=-1":                                               "cannot be negative",
	} {
		_, err := s.command(s.scratch, append([]string{"serve", "--listen=127.0.0.1:0"}, strings.Fields(args)...)...)
		contains(t, fmt.Sprint(err), want)
	}
}
