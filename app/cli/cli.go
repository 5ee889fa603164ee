// Package cli holds the commands that use a portal through its API.
package cli

import (
	"fmt"
	"io"
)

// The exit codes. Scripts rely on them.
const (
	ExitError = 1
	// ExitInvalid is a wrong flag, argument or value.
	ExitInvalid  = 2
	ExitDenied   = 3
	ExitNotFound = 4
	ExitConflict = 5
	// ExitNotDone is a wait that ended in any phase but done.
	ExitNotDone = 6
	ExitTimeout = 7
)

// Failure is an error with an exit code of its own.
type Failure struct {
	Code    int
	Message string
	// temporary is true if the same call may work in a moment.
	temporary bool
}

func (f *Failure) Error() string { return f.Message }

func fail(code int, format string, args ...any) error {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Terminal is a command's input and output, and what it takes from the environment.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Interactive is true if a person can answer on In.
	Interactive bool
	// OutIsTerminal is true if Out is a person's screen.
	OutIsTerminal bool
	// CanRedraw is true if a line on Err can be written over.
	CanRedraw bool
	// Token is the API token.
	Token string
}

// say prints a sentence, which may quote other people's text.
func (t Terminal) say(format string, args ...any) error {
	_, err := fmt.Fprintln(t.Out, plain(fmt.Sprintf(format, args...)))
	return err
}
