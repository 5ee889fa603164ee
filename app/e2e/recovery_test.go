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
)

func (s *server) enginePID() int {
	s.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(s.read("apply.pid")))
	must(s.t, err)
	return pid
}

// awaitEngineEnd returns once the supervisor has recorded how the request's apply ended.
func (s *server) awaitEngineEnd(r api.Request) {
	s.t.Helper()
	eventually(s.t, "the engine has ended", func() bool {
		_, err := os.Stat(filepath.Join(s.data, "engine", "work", r.ID, "apply.exit"))
		return err == nil
	})
}

func (s *server) unlock(r api.Request) {
	s.t.Helper()
	s.decide(admin, "unlock", r, nil).expect(200)
	eventually(s.t, "the state is unlocked", func() bool { return !s.get(r).NeedsUnlock })
}

func TestAKilledEngineInterruptsTheRequestUntilAPersonActs(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.startHeldApply()
	s.stop(syscall.SIGKILL)
	must(t, syscall.Kill(s.enginePID(), syscall.SIGKILL))
	s.start()
	contains(t, s.await(r, "interrupted").WaitingFor, "unknown")
	eventually(t, "the provisioner has gone with its engine", func() bool { return syscall.Kill(-s.enginePID(), 0) != nil })
	s.release("hold-apply")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "Unlock the state", "Needs an admin", "Plan again")

	// Nothing is run again, and nothing unlocked, unasked.
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "failed")
	contains(t, s.get(r).WaitingFor, "The state is locked, so nothing was changed")
	equal(t, "effects", s.effects(), []string{"one"})

	s.decide(alpha, "unlock", r, nil).expect(403, "Only an admin")
	s.unlock(r)
	s.decide(admin, "unlock", r, nil).expect(409, "No apply of this request has left the state locked")
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")
	contains(t, s.signIn(admin).text("/audit?action=request.unlock"), "asked to unlock the state", "unlocked the state", "Only an admin")
}

// S6
func TestWhatAKilledEngineMadeAndNeverRecordedIsImported(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.write("engine", fmt.Sprintf(`#!/bin/sh
[ "$1" = apply ] && rm %q 2>/dev/null || exec %q "$@"
TF_HTTP_UPDATE_METHOD=PUT TF_HTTP_UNLOCK_METHOD=PUT %[2]q "$@"
rm errored.tfstate
kill -9 $$
`, filepath.Join(s.scratch, "die"), engine))
	s.hold("die")
	s.env = append(s.env, "SUTLER_ENGINE="+filepath.Join(s.scratch, "engine"))
	const bucket = "dev/alpha/bucket/datasets"
	r := s.start().land(s.inReview(bucket, `{}`), "interrupted")
	page := s.signIn(alpha).text("/requests/" + r.ID)
	contains(t, page, "Unlock the state", "Make a new plan", "Import it")
	absent(t, page, "It was stopped because")
	s.unlock(r)
	s.decide(alpha, "import", r, nil).expect(200)
	r = s.await(r, "in_review")
	equal(t, "what is imported, and what is added", []int{r.Plan.Import, r.Plan.Add}, []int{1, 0})
	s.land(r, "done")
	contains(t, s.output(bucket, "bucket"), "datasets")
}

func TestTheHostCanUnlockToo(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.startHeldApply()
	must(t, syscall.Kill(s.enginePID(), syscall.SIGKILL))
	s.await(r, "interrupted")
	s.release("hold-apply")
	_, err := s.command(s.scratch, "state", "unlock", note)
	must(t, err)
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")
	equal(t, "a lock is feared after a good apply", s.get(r).NeedsUnlock, false)
}

func TestAStateThatTheEngineGaveUpOnIsSavedForIt(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.hold("impatient")
	r := s.startHeldApply()
	s.stop(syscall.SIGKILL)
	s.release("hold-apply")
	s.awaitEngineEnd(r)
	s.start()
	equal(t, "the lock is left", s.await(r, "failed").NeedsUnlock, false)
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "which Sutler has now saved for it")
	absent(t, s.onDisk(), "errored.tfstate\n", "/rescued/", secretToken)

	s.decide(alpha, "retry", r, nil).expect(200)
	equal(t, "what is left to do", s.await(r, "in_review").Plan, &api.Plan{})
	s.land(s.get(r), "done")
	equal(t, "effects", s.effects(), []string{"one"})
}

func TestRunsAreStoppedAtTheirLimits(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{}`)
	s.stop(syscall.SIGTERM)
	s.args = append(s.args, "--apply-limit=5s")
	s.hold("hold-apply")
	s.start().approve(reviewer2, r).expect(200)
	equal(t, "the lock is left", s.await(r, "failed").NeedsUnlock, false)
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "It was stopped because it took more than 5s.")

	s.stop(syscall.SIGTERM)
	s.args = append(s.args, "--plan-limit=2s")
	s.hold("hold-plan")
	s.start().decide(alpha, "retry", r, nil).expect(200)
	contains(t, s.await(r, "held").WaitingFor, "stopped after 2s, which is this server's limit")

	_, err := s.command(s.scratch, "demo", "--apply-limit=0s")
	contains(t, fmt.Sprint(err), "must each be a second or more")
}

func TestAnApplyThatFloodsItsLogIsStopped(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.hold("impatient")
	r := s.startHeldApply()
	s.stop(syscall.SIGKILL)
	log := filepath.Join(s.data, "engine", "work", r.ID, "apply.log")
	must(t, os.Truncate(log, 257<<20))
	s.awaitEngineEnd(r)
	must(t, os.Truncate(log, 0))
	s.start().await(r, "failed")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "It was stopped because it printed more than 256 MiB.")
}
