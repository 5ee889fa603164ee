package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// ApplyLimit is how long an apply may take before it is asked to stop.
const ApplyLimit = 2 * time.Hour

// Supervise is the body of the supervisor process. args are those that StartApply passed: the work
// directory, the engine and its user. It writes the engine's output and exit code to files, and
// turns a request to stop into the gentle signal.
func Supervise(args []string) error {
	if len(args) != 3 {
		return errors.New("this command is for Sutler's own use")
	}
	w, engine := &Workspace{dir: args[0]}, args[1]
	as, err := parseUser(args[2])
	if err != nil {
		return err
	}
	command, err := w.applyCommand()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, ApplyLimit)
	defer cancel()

	log, err := os.OpenFile(w.path(applyLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	if first, err := w.begin(bySupervisor); first != bySupervisor {
		return err
	}
	cmd := interruptible(ctx, as, 10*time.Minute, engine, command...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.path(rootLink), log, log
	// Left unset, it would gain a PWD, and the engine would see other absolute paths than it planned with.
	cmd.Env = os.Environ()
	// The engine holds the lock too, so that the apply counts as alive if only this process is killed.
	cmd.ExtraFiles = []*os.File{os.NewFile(3, applyLock)}

	code := 1
	if err := cmd.Run(); cmd.ProcessState != nil {
		code = cmd.ProcessState.ExitCode()
	} else {
		_, _ = fmt.Fprintln(log, "Error: the engine did not start:", err)
	}
	staged := w.path(applyExit + ".new")
	if err := os.WriteFile(staged, []byte(strconv.Itoa(code)), 0o600); err != nil {
		return err
	}
	return os.Rename(staged, w.path(applyExit))
}
