package ui

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
)

const day = 24 * time.Hour

// span writes a length of time in whole minutes, hours or days. static/app.js has the same words.
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < time.Hour:
		return english.Plural(int(d/time.Minute), "minute", "")
	case d < 2*day:
		return english.Plural(int(d/time.Hour), "hour", "")
	}
	return english.Plural(int(d/day), "day", "")
}

// Length writes a length of time to the nearest of its largest unit.
func Length(d time.Duration) string {
	for _, unit := range []time.Duration{day, time.Hour} {
		if d >= 2*unit {
			return span(d.Round(unit))
		}
	}
	return span(d.Round(time.Minute))
}

// Duration writes a measured time briefly.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 2*day:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.1f days", d.Hours()/24)
}
