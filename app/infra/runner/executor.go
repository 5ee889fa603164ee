package runner

import (
	"context"
	"io"
	"os"
)

// Executor runs the commands that a Workspace has put together: init, plan, show, apply and the like. The Workspace keeps the
// directory, the limits and the record of an apply, so those are the same for every Executor.
type Executor interface {
	// Run runs one command to its end, and stops it when ctx ends. The error of a command that ran and failed is an ExitError.
	Run(ctx context.Context, command Command) error
	// StartApply starts an apply that goes on without its caller. wait returns once the apply has ended.
	StartApply(apply Apply) (wait func(), err error)
}

// Command is one call of the engine.
type Command struct {
	// Args begin with the name of the command, such as "plan".
	Args []string
	// Tree holds the files from the platform repo. It is "" for a command that needs none.
	Tree string
	// Dir is where the command runs, and Home is where it may keep files of its own.
	Dir, Home string
	// Env is added to the environment that every command gets.
	Env Env
	// Files are open in the command, from number 3 on. The first is the one that Args call PlanInMemory.
	Files []*os.File
	// Stdin may be nil.
	Stdin io.Reader
	// Stdout and Stderr may be the same writer.
	Stdout, Stderr io.Writer
}

// ExitError is the error of a command that ran and failed.
type ExitError interface {
	error
	// ExitCode is -1 if a signal ended the command.
	ExitCode() int
}

// Apply is the apply of a saved plan that is about to start.
type Apply struct {
	workspace *Workspace
	env       Env
	// lock is the directory's applyLock, already held. Whoever starts the apply closes it.
	lock *os.File
}

// command describes a call of the engine in the root module, with no output yet.
func (w *Workspace) command(env Env, args []string) Command {
	return Command{Args: args, Tree: w.path(treeDir), Dir: w.path(rootLink), Home: w.path(homeDir), Env: env, Files: w.files}
}
