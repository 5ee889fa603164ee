package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
)

// Limits on what the engine and a credentials command may print, in bytes.
const (
	// maxOutput is for the log of one command. An apply that prints more is asked to stop, and at twice as much it is killed.
	maxOutput = 256 << 20
	// maxAnswer is for an answer that is short by its nature, such as credentials or the description of a lock.
	maxAnswer = 1 << 20
	// LargeDocument is the size from which documents are read one at a time. Decoding one takes several times its size.
	LargeDocument = 4 << 20
)

// TooLargeError means that a command was stopped because it printed more than its limit. Running it again will not help.
type TooLargeError struct {
	Command string
	Limit   uint64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s printed more than %s", e.Command, humanize.IBytes(e.Limit))
}

// capped passes on at most limit bytes of what command prints.
type capped struct {
	to      io.Writer
	command string
	limit   uint64
	written uint64
}

func (c *capped) Write(p []byte) (int, error) {
	c.written += uint64(len(p))
	if c.written > c.limit {
		return 0, &TooLargeError{Command: c.command, Limit: c.limit}
	}
	return c.to.Write(p)
}

// capture returns what a command prints. That goes to a file first, so that a command which never ends takes no memory.
func (w *Workspace) capture(ctx context.Context, env Env, log io.Writer, args ...string) ([]byte, error) {
	file, err := w.scratchFile() // It holds secrets.
	if err != nil {
		return nil, fmt.Errorf("keep the output of %s: %w", args[0], err)
	}
	defer func() { _ = file.Close() }()
	if err := w.run(ctx, env, &capped{to: file, command: args[0], limit: w.runner.maxDocument()}, log, args...); err != nil {
		return nil, err
	}
	return w.readDocument(ctx, file, args[0])
}

// ask returns the short answer of a command, whichever stream it is printed on, also if the command fails.
func (w *Workspace) ask(ctx context.Context, env Env, args ...string) (string, error) {
	var said bytes.Buffer
	to := &capped{to: &said, command: args[0], limit: maxAnswer}
	err := w.run(ctx, env, to, to, args...)
	return said.String(), err
}

// ReadSavedPlan returns what Plan returned, also after a restart. It returns fs.ErrNotExist unless the directory is Planned.
func (w *Workspace) ReadSavedPlan(ctx context.Context) ([]byte, error) {
	planJSON, err := w.readLargeRecord(ctx, planJSONFile, "show")
	if errors.Is(err, ErrOtherKey) && !w.Planned() {
		return nil, fs.ErrNotExist
	}
	return planJSON, err
}

// readLargeRecord is readRecord for a document that command has made.
func (w *Workspace) readLargeRecord(ctx context.Context, name, command string) ([]byte, error) {
	file, err := os.Open(w.path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	stored, err := w.readDocument(ctx, file, command)
	if err != nil {
		return nil, err
	}
	return w.openRecord(stored)
}

// readDocument reads a file that command has made. A large one waits for its turn, and keeps that until ctx ends.
func (w *Workspace) readDocument(ctx context.Context, file *os.File, command string) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if limit := w.runner.maxDocument(); uint64(info.Size()) > limit { //nolint:gosec // A size is not negative.
		return nil, &TooLargeError{Command: command, Limit: limit}
	}
	if info.Size() > LargeDocument {
		if err := w.runner.large.take(ctx, w.dir); err != nil {
			return nil, err
		}
	}
	document := make([]byte, info.Size())
	if _, err := file.ReadAt(document, 0); err != nil {
		return nil, fmt.Errorf("read the output of %s: %w", command, err)
	}
	return document, nil
}
