package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func enginePID(s *Server) int {
	s.T.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(s.Read("apply.pid")))
	Must(s.T, err)
	return pid
}

// awaitEngineEnd returns once the supervisor has recorded how the request's apply ended.
func awaitEngineEnd(s *Server, r api.Request) {
	s.T.Helper()
	Eventually(s.T, "the engine has ended", func() bool {
		_, err := os.Stat(filepath.Join(s.Data, "engine", "work", r.ID, "apply.exit"))
		return err == nil
	})
}

func unlock(s *Server, r api.Request) {
	s.T.Helper()
	s.Decide(Admin, "unlock", r, nil).Expect(200)
	Eventually(s.T, "the state is unlocked", func() bool { return !s.Get(r).NeedsUnlock })
}

func TestAKilledEngineInterruptsTheRequestUntilAPersonActs(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	r := startHeldApply(s)
	s.Stop(syscall.SIGKILL)
	Must(t, syscall.Kill(enginePID(s), syscall.SIGKILL))
	s.Start()
	Contains(t, s.Await(r, "interrupted").WaitingFor, "does not know how much of the change was made")
	Eventually(t, "the provisioner has gone with its engine", func() bool { return syscall.Kill(-enginePID(s), 0) != nil })
	s.Engine.Release("apply")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "Unlock the state", "Needs an admin", "Plan again")

	// Nothing is run again, and nothing unlocked, unasked.
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "failed")
	Contains(t, s.Get(r).WaitingFor, "Nothing was changed, because this infrastructure is locked")
	Equal(t, "effects", s.Effects(), []string{"one"})

	s.Decide(Alpha, "unlock", r, nil).Expect(403, "Only an admin")
	unlock(s, r)
	s.Decide(Admin, "unlock", r, nil).Expect(409, "No apply of this request has left the Terraform state locked")
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Contains(t, s.SignIn(Admin).Text("/audit?action=request.unlock"), "asked to unlock the Terraform state", "unlocked the Terraform state", "Only an admin")
}

// S6
func TestWhatAKilledEngineMadeAndNeverRecordedIsImported(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewServer(t)
	s.Write("engine", fmt.Sprintf(`#!/bin/sh
[ "$1" = apply ] && rm %q 2>/dev/null || exec %q "$@"
TF_HTTP_UPDATE_METHOD=PUT TF_HTTP_UNLOCK_METHOD=PUT %[2]q "$@"
rm errored.tfstate
kill -9 $$
`, filepath.Join(s.Scratch, "die"), EngineProgram()))
	s.Touch("die")
	s.Env = append(s.Env, "SUTLER_ENGINE="+filepath.Join(s.Scratch, "engine"))
	const bucket = "dev/alpha/bucket/datasets"
	r := s.Start().Land(s.InReview(bucket, `{}`), "interrupted")
	page := s.SignIn(Alpha).Text("/requests/" + r.ID)
	Contains(t, page, "Unlock the state", "Make a new plan", "Import it")
	Absent(t, page, "It was stopped because")
	unlock(s, r)
	s.Decide(Alpha, "import", r, nil).Expect(200)
	r = s.Await(r, "in_review")
	Equal(t, "what is imported, and what is added", []int{r.Plan.Import, r.Plan.Add}, []int{1, 0})
	s.Land(r, "done")
	Contains(t, s.Output(bucket, "bucket"), "datasets")
}

func TestTheHostCanUnlockToo(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	r := startHeldApply(s)
	Must(t, syscall.Kill(enginePID(s), syscall.SIGKILL))
	s.Await(r, "interrupted")
	s.Engine.Release("apply")
	_, err := s.Command(s.Scratch, "state", "unlock", Note)
	Must(t, err)
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "a lock is feared after a good apply", s.Get(r).NeedsUnlock, false)
}

func TestAStateThatTheEngineGaveUpOnIsSavedForIt(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	s.Touch("impatient")
	r := startHeldApply(s)
	s.Stop(syscall.SIGKILL)
	s.Engine.Release("apply")
	awaitEngineEnd(s, r)
	s.Start()
	Equal(t, "the lock is left", s.Await(r, "failed").NeedsUnlock, false)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "so Sutler has saved it")
	Absent(t, s.OnDisk(), "errored.tfstate\n", "/rescued/", SecretToken)

	s.Decide(Alpha, "retry", r, nil).Expect(200)
	Equal(t, "what is left to do", s.Await(r, "in_review").Plan, &api.Plan{})
	s.Land(s.Get(r), "done")
	Equal(t, "effects", s.Effects(), []string{"one"})
}

func TestRunsAreStoppedAtTheirLimits(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{}`)
	s.Stop(syscall.SIGTERM)
	s.Args = append(s.Args, "--apply-limit=5s")
	s.Engine.Hold("apply")
	s.Start().Approve(Reviewer2, r).Expect(200)
	Equal(t, "the lock is left", s.Await(r, "failed").NeedsUnlock, false)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "It was stopped because it took more than 5s.")

	s.Stop(syscall.SIGTERM)
	s.Args = append(s.Args, "--plan-limit=2s")
	s.Engine.Hold("plan")
	s.Start().Decide(Alpha, "retry", r, nil).Expect(200)
	Contains(t, s.Await(r, "held").WaitingFor, "stopped after 2s, which is this server's limit")

	_, err := s.Command(s.Scratch, "demo", "--apply-limit=0s")
	Contains(t, fmt.Sprint(err), "must each be a second or more")
}

func TestAnApplyThatFloodsItsLogIsStopped(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	s.Touch("impatient")
	r := startHeldApply(s)
	s.Stop(syscall.SIGKILL)
	log := filepath.Join(s.Data, "engine", "work", r.ID, "apply.log")
	Must(t, os.Truncate(log, 257<<20))
	awaitEngineEnd(s, r)
	Must(t, os.Truncate(log, 0))
	s.Start().Await(r, "failed")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "It was stopped because it printed more than 256 MiB.")
}

// startDoomed starts the demo with an engine that is killed in its first apply: before it has made anything, or after it has
// made everything and saved no state.
func startDoomed(t *testing.T, makes bool) *Server {
	s := NewServer(t)
	s.Write("engine", fmt.Sprintf(`#!/bin/sh
[ "$1" = apply ] && rm %q 2>/dev/null || exec %q "$@"
%t && TF_HTTP_UPDATE_METHOD=PUT TF_HTTP_UNLOCK_METHOD=PUT %[2]q "$@"
rm -f errored.tfstate
kill -9 $$
`, filepath.Join(s.Scratch, "die"), EngineProgram(), makes))
	s.Touch("die")
	s.Env = append(s.Env, "SUTLER_ENGINE="+filepath.Join(s.Scratch, "engine"))
	return s.Start()
}

func TestARevertAfterAnUnseenApplyWarnsThatTheThingMayRemain(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const warning = "All or part of the resource may remain"
	s := startDoomed(t, true)
	b := s.SignIn(Alpha)
	r := s.Land(s.InReview("dev/alpha/bucket/datasets", `{}`), "interrupted")
	unlock(s, r)
	r = s.GoOn("revert", r, "in_review")
	Contains(t, r.Caution, warning)
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), warning)

	r = s.Land(r, "cancelled")
	Equal(t, "the bucket exists, and may remain", []bool{BucketExists(t, s, "alpha-dev-datasets"), r.MayRemain}, []bool{true, true})
	comment := s.AwaitMergeRequest(r, "sutler/apply Passed Applied")
	for _, text := range []string{r.WaitingFor, b.Text("/requests/" + r.ID), b.Text("/notifications"), comment} {
		Contains(t, text, warning)
		Absent(t, text, "was reverted", "Reverted")
	}
}

func TestAnImportThatFindsNothingGoesBackToCreating(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := startDoomed(t, false)
	r := s.Land(s.InReview("dev/alpha/bucket/datasets", `{}`), "interrupted")
	r = s.GoOn("import", r, "held")
	Contains(t, r.WaitingFor, "goes back to creating it")
	r = s.Land(s.GoOn("retry", r, "in_review"), "done")
	Equal(t, "its action and caution", []string{r.Action, r.Caution}, []string{"create", ""})
	Equal(t, "the bucket exists", BucketExists(t, s, "alpha-dev-datasets"), true)
}
