package reconcile_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// lingering starts a child that has the pipe $SCRATCH/alive open for as long as it lives, and then waits to be stopped.
// With job control, that child is in a process group of its own, as it is under `timeout`.
const lingering = `exec bash -c 'trap "exit 1" INT; exec 7<>"$SCRATCH/alive"; set -m
	(while [ -e "$SCRATCH/alive" ]; do sleep 1; done) >/dev/null 2>&1 &
	touch "$SCRATCH/started"; wait'`

func TestAStoppedEngineTakesItsChildrenWithIt(t *testing.T) {
	for command, test := range map[string]struct {
		limits runner.Limits
		want   request.Phase
	}{
		"plan":  {runner.Limits{PlanLimit: 3 * time.Second}, request.Held},
		"apply": {runner.Limits{ApplyLimit: 3 * time.Second}, request.Failed},
	} {
		t.Run(command, func(t *testing.T) {
			g := newRig(t)
			pipe := filepath.Join(g.scratch.Dir, "alive")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			cases := command + ") " + lingering + ";;"
			if command == "plan" {
				cases += "\ninit) exit;;" // So that only the plan can meet the limit.
			}
			g.useRunner(runner.Config{Engine: g.engineWith(cases), Limits: test.limits})
			if command == "apply" {
				g.settle(request.InReview)
				g.approve()
			}
			g.settle(test.want)
			g.awaitFile("started")

			file, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
			if !errors.Is(err, syscall.ENXIO) { // That is the answer for a pipe which nobody has open.
				t.Errorf("the engine's child is still running: %v", errors.Join(err, file.Close()))
			}
		})
	}
}

func TestAnEngineThatPrintsWithoutEndHoldsTheRequest(t *testing.T) {
	for _, command := range []string{"plan", "show"} {
		t.Run(command, func(t *testing.T) {
			g := newRig(t)
			g.useRunner(runner.Config{Engine: g.engineWith(command + ") exec cat /dev/zero;;")})
			g.settle(request.Held)
			if got := g.request().Current.Hold.Message; !strings.Contains(got, command+" printed more than") {
				t.Errorf("the hold says %q", got)
			}
		})
	}
}

func TestAnApplyThatPrintsWithoutEndIsStopped(t *testing.T) {
	for name, script := range map[string]string{
		"with no line end":       "exec cat /dev/zero",
		"in short lines":         "exec yes short",
		"and will not be halted": "trap '' INT; exec cat /dev/zero",
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			g.useRunner(runner.Config{Engine: g.engineWith("apply) " + script + ";;")})
			g.settle(request.InReview)
			g.approve()
			g.settle(request.Interrupted)
			events := must(g.worker.Store.Events(t.Context(), g.id))
			if note := events[len(events)-1].Note; !strings.Contains(note, "it printed more than") {
				t.Errorf("the timeline ends with %q", note)
			}
		})
	}
}

func TestALineThatIsTooLongIsLeftOutAndTheLogGoesOn(t *testing.T) {
	g := newRig(t)
	g.useRunner(runner.Config{Engine: g.engineWith(`apply) head -c 3000000 /dev/zero | tr '\0' x; echo; echo after it;;`)})
	g.settle(request.InReview)
	g.approve()
	g.settle(request.Done)
	if output := g.applyOutput(); strings.Contains(output, "xxx") || !strings.Contains(output, "is left out.\nafter it\n") {
		t.Errorf("the log is %.500s", output)
	}
}

func TestACredentialsCommandThatPrintsWithoutEndIsRefused(t *testing.T) {
	t.Parallel()
	credentials := config.Credentials{{Command: []string{"cat", "/dev/zero"}}}
	_, _, _, err := credentials.Fetch(t.Context(), config.Subject{}, config.PlanPhase, runner.Helper)
	if err == nil || !strings.Contains(err.Error(), "printed more than") {
		t.Errorf("fetching gives %v", err)
	}
}
