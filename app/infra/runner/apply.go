package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// The files that record an apply. Through them a supervisor and any server, also after a restart, learn what the other has done.
const (
	// applyLock is held, with flock, for as long as the supervisor or its engine lives.
	applyLock = "apply.lock"
	// applyBegan is created by whoever comes first: the supervisor, or a server ruling the apply out.
	applyBegan = "apply.began"
	applyLog   = "apply.log"
	// applyExit holds the engine's exit code.
	applyExit = "apply.exit"
	// applyStop asks the supervisor to stop the engine gently. It is a link whose target is the reason.
	applyStop = "apply.stop"
	// applySecrets is for whichever server follows the apply. Its own settings may no longer have them.
	applySecrets = "apply.secrets"
)

// Ending is how an apply ended.
type Ending int

// The endings.
const (
	// Vanished means that the engine began, or may have, and was killed or lost.
	Vanished Ending = iota
	// NeverBegan means that the engine did not start, and now cannot.
	NeverBegan
	Applied
	ApplyFailed
)

// StartApply starts to apply the saved plan. The apply outlives the server.
func (w *Workspace) StartApply(env Env) error {
	if _, err := w.checkProviders(); err != nil {
		return err
	}
	lock, err := os.OpenFile(w.path(applyLock), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("start the apply: %w", err)
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		_ = lock.Close()
		return fmt.Errorf("start the apply: %w", err)
	}
	wait, err := w.runner.executor.StartApply(Apply{workspace: w, env: env, lock: lock})
	if err != nil {
		return fmt.Errorf("start the apply: %w", err)
	}
	ended := make(chan struct{})
	w.runner.applies.Store(w.dir, ended)
	go func() {
		wait()
		w.runner.applies.CompareAndDelete(w.dir, ended)
		close(ended)
	}()
	return nil
}

// KeepSecrets stores the encrypted secrets of an apply that is about to start.
func (w *Workspace) KeepSecrets(sealed []byte) error {
	return os.WriteFile(w.path(applySecrets), sealed, 0o600)
}

// KeptSecrets returns what KeepSecrets stored, or fs.ErrNotExist.
func (w *Workspace) KeptSecrets() ([]byte, error) { return os.ReadFile(w.path(applySecrets)) }

// StopApply asks the engine to finish what it is at, save its state and end. The first reason stands.
func (w *Workspace) StopApply(reason string) error {
	if err := os.Symlink(reason, w.path(applyStop)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// StopReason is "" unless the apply was asked to stop.
func (w *Workspace) StopReason() string {
	reason, _ := os.Readlink(w.path(applyStop))
	return reason
}

// FollowApply copies the apply's output to log, from the top, until the apply ends. If ctx ends
// first, the apply goes on.
func (w *Workspace) FollowApply(ctx context.Context, log io.Writer) (Ending, error) {
	if !w.Planned() {
		return Vanished, nil
	}
	output, err := os.OpenFile(w.path(applyLog), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return Vanished, fmt.Errorf("follow the apply: %w", err)
	}
	defer func() { _ = output.Close() }()
	readable, err := w.readableLog(output)
	if err != nil {
		return Vanished, fmt.Errorf("follow the apply: %w", err)
	}
	// A daemon that the apply has left behind may go on writing, and the engine's errors come after whatever got it stopped.
	bounded := io.LimitReader(readable, 2*maxOutput)
	tick := time.NewTicker(100 * time.Millisecond) // For the log, and for an apply that an earlier process started.
	defer tick.Stop()
	for {
		own, _ := w.runner.applies.Load(w.dir)
		ended, _ := own.(chan struct{})
		// Asked before the copy, so that the last copy comes after the last write.
		alive, err := w.applyAlive()
		if err != nil {
			return Vanished, fmt.Errorf("follow the apply: %w", err)
		}
		if _, err := io.Copy(log, bounded); err != nil {
			return Vanished, fmt.Errorf("follow the apply: %w", err)
		}
		if !alive {
			return w.ending()
		}
		select {
		case <-ctx.Done():
			return Vanished, context.Cause(ctx)
		case <-ended:
		case <-tick.C:
		}
	}
}

func (w *Workspace) applyAlive() (bool, error) {
	// A daemon that a provisioner left behind may hold the lock long after the end.
	if _, err := os.Stat(w.path(applyExit)); err == nil {
		return false, nil
	}
	lock, err := os.Open(w.path(applyLock))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer func() { _ = lock.Close() }()
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}

// ending reads how an apply that is no longer alive has ended. One that has not begun is ruled out for good.
func (w *Workspace) ending() (Ending, error) {
	code, err := os.ReadFile(w.path(applyExit))
	switch {
	case err == nil && string(code) == "0":
		return Applied, nil
	case err == nil && string(code) == "1":
		return ApplyFailed, nil
	case err == nil: // A signal or a crash: the state may not have been saved.
		return Vanished, nil
	case !errors.Is(err, fs.ErrNotExist):
		return Vanished, err
	}
	first, err := w.begin(byServer)
	if first == byServer {
		return NeverBegan, err
	}
	return Vanished, err
}

const (
	byServer     = "server"
	bySupervisor = "supervisor"
)

// begin creates the applyBegan marker for who, durably, and returns who created it first.
func (w *Workspace) begin(who string) (string, error) {
	if err := os.Symlink(who, w.path(applyBegan)); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	dir, err := os.Open(w.dir)
	if err != nil {
		return "", err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
		return "", err
	}
	return os.Readlink(w.path(applyBegan))
}
