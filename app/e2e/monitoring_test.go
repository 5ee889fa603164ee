package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAStoppingServerSeesItsApplyOutAndStartsNothing(t *testing.T) {
	t.Parallel()
	s := StartCompany(t, "SUTLER_DRAIN=3m")
	r := startHeldApply(s)
	s.Probe("/readyz").Expect(200)
	Must(t, s.Process.Process.Signal(syscall.SIGTERM))
	Eventually(t, "it is no longer ready", func() bool { return s.Probe("/readyz").Status == http.StatusServiceUnavailable })
	s.Probe("/readyz").Expect(503, "it is stopping")
	s.Probe("/healthz").Expect(200)
	late, plans := s.Submit(Alpha, s.Submission("create", "dev/alpha/note/late", `{}`)), s.Engine.Count("plan")
	s.Engine.Release("apply")
	s.Stop(0)
	Contains(t, fmt.Sprint(s.LogLines()), "{INFO request done "+r.ID)
	Equal(t, "plans", s.Engine.Count("plan"), plans)
	s.Start().Await(late, "in_review")
}

func TestInAContainerAStoppingServerStopsItsApplyGently(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartCompany(t, "SUTLER_DRAIN=0s", "SUTLER_STOP_APPLIES=true")
	r := startHeldApply(s)
	s.Stop(syscall.SIGTERM)
	Contains(t, fmt.Sprint(s.LogLines()), "{WARN request failed "+r.ID)
	s.Engine.Release("apply")
	Equal(t, "the lock is left", s.Start().Await(r, "failed").NeedsUnlock, false)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "It was stopped because its server had to shut down.")
	// What was made before the stop is in the state. Only the effect, which was cut off, is made anew.
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	Equal(t, "objects to add", s.Await(r, "in_review").Plan.Add, 1)
}

func TestUnsafeOrMisspeltSettingsAreRefusedAtStart(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, nil).BehindFakeSSO()
	s.Env = append(s.Env, "SUTLER_DATABASE_URL=") // Each case says which database it has.
	const postgres, gitea = "--database-url=postgres://127.0.0.1:1/none", "--forge=gitea --forge-url=http://127.0.0.1:1 --forge-repo=a/b --forge-token=t"
	for args, want := range map[string]string{
		"--role=Web":                                                  "cannot share SQLite",
		"--environments=prod " + gitea:                                "cannot share SQLite",
		"--role=worker " + postgres:                                   "cannot share the embedded forge",
		"--role=worker " + postgres + " " + gitea:                     "all replicas need the same secret key",
		"--role=worker --secret-key-file=k " + postgres + " " + gitea: "replicas need --base-url",
		"--role=web --environments=dev":                               "A web node serves every environment",
		"--role=runner":                                               "has to be web, worker or both",
		"--worker-lost-after=1s":                                      "only busy",
		"--log-format=xml":                                            "has to be json or text",
		"--log-level=loud":                                            "has to be info, warn or error",
		"--log-days=-1":                                               "cannot be negative",
	} {
		_, err := s.Command(s.Scratch, append([]string{"serve", "--listen=127.0.0.1:0"}, strings.Fields(args)...)...)
		Contains(t, fmt.Sprint(err), want)
	}
}
