package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"
)

// ErrEngine means that the engine ran and reported a failure, which its output explains.
var ErrEngine = errors.New("the engine failed")

// ErrTooLong is an ErrEngine for a command that was stopped at its limit.
var ErrTooLong = fmt.Errorf("%w to end in time", ErrEngine)

// run runs one command within its limits. It blames the engine only for its own failures, and not for a full disk or a log
// that could not be stored.
func (w *Workspace) run(ctx context.Context, env Env, stdout, stderr io.Writer, args ...string) error {
	if _, err := w.checkProviders(); err != nil {
		return err
	}
	limit := w.runner.Limits().PlanLimit
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	log := &watched{to: &capped{to: stderr, command: args[0], limit: maxOutput}, stop: cancel}
	out := log
	if stdout != stderr {
		out = &watched{to: stdout, stop: cancel}
	}
	command := w.command(env, args)
	command.Stdout, command.Stderr = out, log
	err := w.runner.executor.Run(limited, command)
	_, exited := errors.AsType[ExitError](err)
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
		if err := w.runner.CheckRoom(); err != nil {
			return err
		}
		return fmt.Errorf("%w: %s: %w", ErrEngine, args[0], err)
	case err != nil:
		return fmt.Errorf("run %s: %w", args[0], err)
	}
	return nil
}

// watched passes output on, and notes two causes that an exit code hides: a writer that failed, and a full disk. The engine
// removes a download that did not fit, so only its output tells of that.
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
