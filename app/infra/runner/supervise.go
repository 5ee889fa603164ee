package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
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
	w, err := supervisedWorkspace(args[0])
	if err != nil {
		return err
	}
	program := args[1]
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

	files, err := w.openApplyFiles()
	if err != nil {
		return err
	}
	log := files.log
	if first, err := w.begin(bySupervisor); first != bySupervisor {
		return errors.Join(err, files.finish())
	}
	adoptOrphans()
	stopping, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	cmd := interruptible(stopping, as, 10*time.Minute, program, command...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.path(rootLink), log, log
	// Left unset, it would gain a PWD, and the engine would see other absolute paths than it planned with.
	cmd.Env = os.Environ()
	// The engine holds the lock too, so that the apply counts as alive if only this process is killed.
	cmd.ExtraFiles = slices.Concat(files.inherited, []*os.File{os.NewFile(3, applyLock)})

	if err := cmd.Start(); err != nil {
		_, _ = fmt.Fprintln(log, "Error: the engine did not start:", err)
		return w.recordExit(files, 1)
	}
	go func() {
		_ = w.StopApply(w.awaitStop(signalled, nil, log, limit)) // Only the reason would be lost.
		interrupt()
		awaitFlood(log)
		_ = cmd.Process.Kill() // It may have ended.
	}()
	_ = cmd.Wait() // The exit code says it all.
	code := cmd.ProcessState.ExitCode()

	// What an apply that ran its course has left running is meant to stay, such as a daemon that a provisioner has started.
	ranItsCourse := code == 0 || code == 1 && stopping.Err() == nil
	children := processTree{group: cmd.Process.Pid, session: os.Getpid(), adopter: os.Getpid()}
	if !ranItsCourse && !children.kill() {
		_, _ = fmt.Fprintln(log, "\nError: a process that the engine started could not be stopped, and may still change things.")
		code = -1
	}
	return w.recordExit(files, code)
}

// Attach runs the apply with run, in this process and without a supervisor. It leaves the same record as a supervisor does, but
// it ends with the process. It is for an Executor that starts no program.
func (a Apply) Attach(run func(context.Context, Command) error) (wait func()) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() { _ = a.lock.Close() }()
		_ = a.supervise(run) // An apply without an exit code counts as lost, as after the death of a supervisor.
	}()
	return func() { <-ended }
}

func (a Apply) supervise(run func(context.Context, Command) error) error {
	w := a.workspace
	args, err := w.applyCommand()
	if err != nil {
		return err
	}
	files, err := w.openApplyFiles()
	if err != nil {
		return err
	}
	log := files.log
	if first, err := w.begin(bySupervisor); first != bySupervisor {
		return errors.Join(err, files.finish())
	}
	stopping, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	go func() {
		if reason := w.awaitStop(nil, stopping.Done(), log, w.runner.Limits().ApplyLimit); reason != "" {
			_ = w.StopApply(reason) // Only the reason would be lost.
			interrupt()
		}
	}()
	command := w.command(a.env, args)
	command.Stdout, command.Stderr, command.Files = log, log, files.inherited
	err = run(stopping, command)
	if exit, failed := errors.AsType[ExitError](err); failed {
		return w.recordExit(files, exit.ExitCode())
	}
	if err != nil {
		return errors.Join(err, files.finish())
	}
	return w.recordExit(files, 0)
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

// awaitStop returns a reason to stop the engine once there is one, or "" once ended is closed.
func (w *Workspace) awaitStop(signalled <-chan os.Signal, ended <-chan struct{}, log *os.File, limit time.Duration) string {
	late := time.After(limit)
	for tick := time.Tick(logCheck); ; {
		select {
		case <-ended:
			return ""
		case <-signalled:
			return "its host sent it a signal to stop"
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

// recordExit finishes the engine's files and writes its exit code. Until then the apply counts as alive.
func (w *Workspace) recordExit(files applyFiles, code int) error {
	finishErr := files.finish()
	if finishErr != nil && code != 0 {
		code = -1 // A state that the engine could not save may be lost.
	}
	return errors.Join(finishErr, untilThereIsRoom(func() error { return w.writeExit(code) }))
}

// untilThereIsRoom repeats a write for as long as the disk is full.
func untilThereIsRoom(write func() error) error {
	for {
		err := write()
		if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			return err
		}
		time.Sleep(time.Second)
	}
}

func (w *Workspace) writeExit(code int) error {
	staged := w.path(applyExit + ".new")
	if err := os.WriteFile(staged, []byte(strconv.Itoa(code)), 0o600); err != nil {
		return err
	}
	return os.Rename(staged, w.path(applyExit))
}
