package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// ErrEngine means that the engine ran and reported a failure, which its output explains.
var ErrEngine = errors.New("the engine failed")

// ErrTooLong is an ErrEngine for a command that was stopped at its limit.
var ErrTooLong = fmt.Errorf("%w to end in time", ErrEngine)

// run blames the engine only for its own failures, and not for a full disk or a log that could not be stored.
// A command that does not succeed leaves no process behind.
func (w *Workspace) run(ctx context.Context, env Env, stdout, stderr io.Writer, args ...string) error {
	if _, err := w.checkProviders(); err != nil {
		return err
	}
	limit := w.runner.Limits().PlanLimit
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := w.runner.command(limited, w.runner.engine, args...)
	cmd.Dir, cmd.Env = w.path(rootLink), w.runner.environ(w.path(homeDir), env)
	log := &watched{to: &capped{to: stderr, command: args[0], limit: maxOutput}, stop: cancel}
	out := log
	if stdout != stderr {
		out = &watched{to: stdout, stop: cancel}
	}
	cmd.Stdout, cmd.Stderr = out, log
	err := runInSession(cmd)
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case log.failure != nil || out.failure != nil:
		return cmp.Or(log.failure, out.failure)
	case limited.Err() != nil:
		return fmt.Errorf("%w: %s took more than %s", ErrTooLong, args[0], limit)
	case exited && log.diskFull:
		return fmt.Errorf("run %s: %w", args[0], syscall.ENOSPC)
	case exited:
		return cmp.Or(w.runner.CheckRoom(), fmt.Errorf("%w: %s: %w", ErrEngine, args[0], err))
	case err != nil:
		return fmt.Errorf("run %s: %w", args[0], err)
	}
	return nil
}

// runInSession gives cmd a session of its own, by which its children are found and ended if it fails or is stopped.
func runInSession(cmd *exec.Cmd) error {
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Setsid = false, true
	err := cmd.Run()
	if err != nil && cmd.Process != nil {
		family{group: cmd.Process.Pid, session: cmd.Process.Pid}.end()
	}
	return err
}

// watched notes what an exit code hides. The engine removes a download that did not fit, so the disk has room again by its end.
type watched struct {
	to io.Writer
	// stop ends the command, once its output has nowhere to go.
	stop     func()
	failure  error
	diskFull bool
}

func (w *watched) Write(p []byte) (n int, err error) {
	w.diskFull = w.diskFull || bytes.Contains(p, []byte(syscall.ENOSPC.Error()))
	n, w.failure = w.to.Write(p)
	if w.failure != nil {
		w.stop()
	}
	return n, w.failure
}

func (r *Runner) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return interruptible(ctx, r.user, 15*time.Second, program, args...)
}

// interruptible stops with SIGINT, on which the engine saves its state and unlocks. SIGKILL loses
// both, so that comes only after grace. The engine has a process group of its own, or Ctrl-C at the
// server's terminal would reach it first and look like a failure.
func interruptible(ctx context.Context, as identity, grace time.Duration, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: as}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = grace
	return cmd
}
