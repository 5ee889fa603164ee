package usage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// The limits of a template, and of one rendering of it. docs/limits.md states them.
const (
	maxSource = 128 << 10
	// maxNesting counts each `else if` as a level.
	maxNesting   = 200
	maxCallDepth = 50
	maxSteps     = 500_000
	// maxText is for all the strings that functions build, printed or not.
	maxText     = 8 << 20
	maxMarkdown = 1 << 20
	maxHTML     = 1 << 20
	timeLimit   = 5 * time.Second
)

// ErrLimit is wrapped by the error for a template that is past one of its limits.
var ErrLimit = errors.New("the template is past a limit")

func pastLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

func size(bytes uint64) string { return humanize.IBytes(bytes) }

// budget is what one rendering has used.
type budget struct {
	// ctx is kept because a template's functions take none.
	ctx         context.Context
	steps, text int
	callDepth   int
}

func (b *budget) spendSteps(n int) error {
	b.steps += n
	if b.steps > maxSteps {
		return pastLimit("it takes more than %s steps", humanize.Comma(maxSteps))
	}
	return context.Cause(b.ctx)
}

// spendText is called before the text is built.
func (b *budget) spendText(n int) error {
	b.text += n
	if b.text > maxText {
		return pastLimit("it builds more than %s of text", size(maxText))
	}
	return context.Cause(b.ctx)
}

// cappedBuffer refuses the write that would take it past its limit, and every later one.
type cappedBuffer struct {
	text  bytes.Buffer
	limit uint64
	err   error
}

func (c *cappedBuffer) Write(p []byte) (int, error) {
	if uint64(c.text.Len()+len(p)) > c.limit { //nolint:gosec // Lengths are not negative.
		c.err = pastLimit("its notes are longer than %s", size(c.limit))
	}
	if c.err != nil {
		return 0, c.err
	}
	return c.text.Write(p)
}
