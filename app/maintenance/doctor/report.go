// Package doctor checks an installation and a platform repo, and says how to fix each fault that it finds.
package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/printable"
)

// Report prints each finding as it is made, since some checks take a while.
type Report struct {
	Out              io.Writer
	faults, warnings int
}

// OK records a check that passed.
func (r *Report) OK(topic, format string, args ...any) {
	r.print("ok", topic, fmt.Sprintf(format, args...), "")
}

// Warn records something that works, but less well or less safely than it should, or that could not be checked.
func (r *Report) Warn(topic, finding, advice string) {
	r.warnings++
	r.print("warn", topic, finding, advice)
}

// Fail records something that keeps Sutler from working, or from keeping its promises.
func (r *Report) Fail(topic, finding, advice string) {
	r.faults++
	r.print("FAIL", topic, finding, advice)
}

func (r *Report) print(level, topic, finding, advice string) {
	if advice != "" {
		finding += "\nTo fix: " + advice
	}
	const findingColumn = 25
	text := strings.ReplaceAll(printable.Text(strings.TrimSpace(finding)), "\n", "\n"+strings.Repeat(" ", findingColumn))
	_, _ = fmt.Fprintf(r.Out, "%-5s %-18s %s\n", level, topic, text)
}

// Verdict ends the report. It returns an error if there was a fault, and otherwise prints that there was none.
func (r *Report) Verdict() error {
	warnings := english.Plural(r.warnings, "warning", "")
	if r.faults > 0 {
		return fmt.Errorf("found %s and %s", english.Plural(r.faults, "fault", ""), warnings)
	}
	_, err := fmt.Fprintf(r.Out, "\nNo faults, and %s.\n", warnings)
	return err
}
