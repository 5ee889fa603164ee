package reconcile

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
}

// Write takes the engine's output in pieces of any size. The log is the same however it is cut, so a restarted server can replay it.
func (rn *run) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		rn.overlong = rn.overlong || len(rn.partial)+len(piece) > maxRawLineBytes
		if !rn.overlong {
			rn.partial = append(rn.partial, piece...)
		}
		if piece[len(piece)-1] != '\n' {
			break
		}
		if rn.overlong {
			rn.addWithinLimits(store.Line{Text: lineTooLong})
		} else {
			rn.readLine(rn.partial)
		}
		rn.partial, rn.overlong = rn.partial[:0], false
	}
	return len(p), rn.flush()
}

// readLine keeps errors back for explain: they come last anyway, and may quote a secret that only the state knows.
func (rn *run) readLine(raw []byte) {
	if len(bytes.TrimSpace(raw)) == 0 || rn.full && !bytes.Contains(raw, []byte(`"diagnostic"`)) {
		return
	}
	line := string(raw)
	rn.warnings.keep(line)
	text, diagnostic := plan.LogLine(strings.TrimRight(line, "\r\n"), &rn.secrets)
	switch {
	case diagnostic != nil && len(rn.errors) < maxDiagnostics:
		rn.errors = append(rn.errors, line)
	case diagnostic == nil && !rn.full && strings.TrimSpace(text) != "":
		rn.last = clip(strings.Trim(text, "\n"))
		rn.addWithinLimits(store.Line{Text: rn.last, Restricted: rn.restricted(line)})
	}
}

func (rn *run) restricted(line string) bool {
	if rn.foreign == nil {
		return false
	}
	address, _ := plan.Subject(line)
	return rn.foreign(address)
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

// log stores lines that end the log, even a full one.
func (rn *run) log(lines []store.Line) error {
	for _, line := range lines {
		rn.add(line)
	}
	return rn.flush()
}

func (rn *run) flush() error {
	batch := rn.batch
	if len(batch) == 0 {
		return nil
	}
	rn.batch = nil
	return rn.save(batch)
}

func clip(text string) string {
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + " […]"
}
