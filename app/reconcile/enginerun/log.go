package enginerun

import (
	"bytes"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Bounds on what one run may keep in memory, and put in the database.
const (
	maxLogLines = 20_000
	maxLogBytes = 16 << 20
	// maxLineBytes is what is stored of a line, and maxRawLineBytes the longest that is read at all.
	maxLineBytes    = 8 << 10
	maxRawLineBytes = 1 << 20
	maxDiagnostics  = 20
)

const (
	// Such a line is not clipped: that could cut a secret in two, and the first half would not be scrubbed.
	lineTooLong = "A line of more than 1 MiB is left out."
	logFull     = "The log stops here, at its limit of 20,000 lines or 16 MiB. The run goes on."
)

// runLog is how far a run has got with the engine's output.
type runLog struct {
	// partial is the line that has not ended yet. Once overlong is true, it is dropped up to its end.
	partial  []byte
	overlong bool
	// batch is not saved yet. lines and size count it, and all that has been.
	batch       []store.Line
	lines, size int
	full        bool
	// errors are the engine's lines that hold an error, not yet scrubbed.
	errors []string
	// last is the last line, which explains a failure that came with no diagnostic.
	last string
	// holdsBack is true for an apply that makes secret outputs. Those are known only once it has ended, so its log stops at the first
	// line that could quote one. heldBack is true from that line on.
	holdsBack, heldBack bool
	// save is nil for a log that is not stored.
	save func([]store.Line) error
}

// Write takes the engine's output in pieces of any size. The log is the same however it is cut, so a restarted server can replay it.
func (rn *Run) Write(p []byte) (int, error) {
	l := &rn.log
	for piece := range bytes.Lines(p) {
		l.overlong = l.overlong || len(l.partial)+len(piece) > maxRawLineBytes
		if !l.overlong {
			l.partial = append(l.partial, piece...)
		}
		if piece[len(piece)-1] != '\n' {
			break
		}
		switch {
		case l.overlong && l.holdsBack:
			l.heldBack = true
		case l.overlong:
			l.addWithinLimits(store.Line{Text: lineTooLong})
		default:
			rn.readLine(l.partial)
		}
		l.partial, l.overlong = l.partial[:0], false
	}
	return len(p), l.flush()
}

// readLine keeps errors back for Diagnostics: they come last anyway, and may quote a secret that only the state knows.
func (rn *Run) readLine(raw []byte) {
	l := &rn.log
	if len(bytes.TrimSpace(raw)) == 0 || l.full && !bytes.Contains(raw, []byte(`"diagnostic"`)) {
		return
	}
	line := string(raw)
	l.heldBack = l.heldBack || l.holdsBack && !plan.OnlyProgress(line)
	if l.heldBack {
		return
	}
	rn.warnings.keep(line)
	text, diagnostic := plan.LogLine(strings.TrimRight(line, "\r\n"), &rn.Secrets)
	switch {
	case diagnostic != nil && len(l.errors) < maxDiagnostics:
		l.errors = append(l.errors, line)
	case diagnostic == nil && !l.full && strings.TrimSpace(text) != "":
		l.last = clip(strings.Trim(text, "\n"))
		l.addWithinLimits(store.Line{Text: l.last, Restricted: rn.restricted(line)})
	}
}

// restricted reports that a line is about something else than the requester's own objects.
func (rn *Run) restricted(line string) bool {
	if rn.visible == nil {
		return false
	}
	address, _ := plan.Subject(line)
	return !rn.visible.Owns(address)
}

func (l *runLog) addWithinLimits(line store.Line) {
	if l.full {
		return
	}
	l.full = l.lines == maxLogLines || l.size+len(line.Text) > maxLogBytes
	if l.full {
		line = store.Line{Text: logFull}
	}
	l.add(line)
}

func (l *runLog) add(line store.Line) {
	line.Number = l.lines
	l.batch = append(l.batch, line)
	l.lines++
	l.size += len(line.Text)
}

func (l *runLog) flush() error {
	batch := l.batch
	l.batch = nil
	if len(batch) == 0 || l.save == nil {
		return nil
	}
	return l.save(batch)
}

func clip(text string) string {
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + " […]"
}
