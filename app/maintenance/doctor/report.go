// Package doctor checks an installation from the outside in, and says how to mend each fault.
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
func (r *Report) Warn(topic, finding, mend string) {
	r.warnings++
	r.print("warn", topic, finding, mend)
}

// Fail records something that keeps Sutler from working, or from keeping its promises.
func (r *Report) Fail(topic, finding, mend string) {
	r.faults++
	r.print("FAIL", topic, finding, mend)
}

func (r *Report) print(level, topic, finding, mend string) {
	if mend != "" {
		finding += "\nTo mend: " + mend
	}
	_, _ = fmt.Fprintf(r.Out, "%-5s %-18s %s\n", level, topic, strings.ReplaceAll(printable.Text(strings.TrimSpace(finding)), "\n", "\n"+strings.Repeat(" ", 25)))
}

// Verdict is an error if there was a fault.
func (r *Report) Verdict() error {
	warnings := english.Plural(r.warnings, "warning", "")
	if r.faults > 0 {
		return fmt.Errorf("found %s and %s", english.Plural(r.faults, "fault", ""), warnings)
	}
	_, err := fmt.Fprintf(r.Out, "\nNo faults, and %s.\n", warnings)
	return err
}
