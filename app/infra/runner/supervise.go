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

	"github.com/dustin/go-humanize"
)

// Supervise is the body of the supervisor process. args are those that StartApply passed: the work
// directory, the engine, its user and its time limit. It writes the engine's output and exit code to files, and
// turns a request to stop into the gentle signal.
func Supervise(args []string) error {
	if len(args) != 4 {
		return errors.New("this command is for Sutler's own use")
	}
	w, engine := &Workspace{dir: args[0]}, args[1]
	as, err := parseUser(args[2])
	if err != nil {
		return err
	}
	limit, err := time.ParseDuration(args[3])
	if err != nil {
		return err
	}
	command, err := w.applyCommand()
	if err != nil {
		return err
	}
	signalled := make(chan os.Signal, 1)
	signal.Notify(signalled, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)

	log, err := os.OpenFile(w.path(applyLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	if first, err := w.begin(bySupervisor); first != bySupervisor {
		return err
	}
	adoptOrphans()
	stopping, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	cmd := interruptible(stopping, as, 10*time.Minute, engine, command...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.path(rootLink), log, log
	// Left unset, it would gain a PWD, and the engine would see other absolute paths than it planned with.
	cmd.Env = os.Environ()
	// The engine holds the lock too, so that the apply counts as alive if only this process is killed.
	cmd.ExtraFiles = []*os.File{os.NewFile(3, applyLock)}

	if err := cmd.Start(); err != nil {
		_, _ = fmt.Fprintln(log, "Error: the engine did not start:", err)
		return w.recordExit(1)
	}
	go func() {
		_ = w.StopApply(w.awaitStop(signalled, log, limit)) // Only the reason would be lost.
		interrupt()
		awaitFlood(log)
		_ = cmd.Process.Kill() // It may have ended.
	}()
	_ = cmd.Wait() // The exit code says it all.
	code := cmd.ProcessState.ExitCode()

	// What an apply that ran its course has left running is meant to stay, such as a daemon that a provisioner has started.
	ranItsCourse := code == 0 || code == 1 && stopping.Err() == nil
	children := family{group: cmd.Process.Pid, session: os.Getpid(), adopter: os.Getpid()}
	if !ranItsCourse && !children.end() {
		_, _ = fmt.Fprintln(log, "\nError: a process that the engine started could not be stopped, and may still change things.")
		code = -1
	}
	return w.recordExit(code)
}

// awaitFlood returns once an engine that has been asked to stop has printed so much that it would fill the disk before it ends.
func awaitFlood(log *os.File) {
	for !outgrown(log, 2*maxOutput) {
		time.Sleep(logCheck)
	}
}

// logCheck is how often the size of the log is looked at.
const logCheck = 100 * time.Millisecond

func outgrown(log *os.File, limit int64) bool {
	info, err := log.Stat()
	return err == nil && info.Size() > limit
}

// awaitStop returns once there is a reason to stop the engine.
func (w *Workspace) awaitStop(signalled <-chan os.Signal, log *os.File, limit time.Duration) string {
	late := time.After(limit)
	for tick := time.Tick(logCheck); ; {
		select {
		case <-signalled:
			return "its host told it to"
		case <-late:
			return "it took more than " + limit.String()
		case <-tick:
		}
		if outgrown(log, maxOutput) {
			return "it printed more than " + humanize.IBytes(maxOutput)
		}
		if reason := w.StopReason(); reason != "" {
			return reason
		}
	}
}

// recordExit waits for room on a full disk. Until then the apply counts as alive.
func (w *Workspace) recordExit(code int) error {
	for staged := w.path(applyExit + ".new"); ; time.Sleep(time.Second) {
		err := os.WriteFile(staged, []byte(strconv.Itoa(code)), 0o600)
		if err == nil {
			err = os.Rename(staged, w.path(applyExit))
		}
		if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			return err
		}
	}
}
