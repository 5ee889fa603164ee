package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// stateWords has what people read in place of the API's values for a request's phase, and for a resource's sync and health.
var stateWords = map[string]string{
	"planning":    "Planning",
	"in_review":   "In review",
	"approved":    "Approved",
	"applying":    "Applying",
	"done":        "Done",
	"held":        "On hold",
	"failed":      "Failed",
	"interrupted": "Interrupted",
	"rejected":    "Rejected",
	"cancelled":   "Cancelled",

	"synced":      "Up to date",
	"out_of_sync": "Not applied yet",
	"drifted":     "Changed outside Sutler",

	"healthy":   "Working",
	"unhealthy": "Not working",
	"unknown":   "Not known",
}

// inWords returns a value's words, or the value itself if a newer server has sent one that is not known here.
func inWords(value string) string { return cmp.Or(stateWords[value], value) }

// withValue is inWords followed by the value itself, which is what the API says and what scripts look for.
func withValue(value string) string { return inWords(value) + " (" + value + ")" }

// leaseText says what is temporary, and until when.
func leaseText(lease api.Lease) string {
	var raises []string
	for _, field := range slices.Sorted(maps.Keys(lease.Raises)) {
		raises = append(raises, field+" raised by "+lease.Raises[field])
	}
	return cmp.Or(strings.Join(raises, " and "), "the whole resource") + ", until " + request.EndDate(lease.ExpiresAt)
}

func poolName(p api.Pool) string {
	name := strings.TrimSpace(p.Group + " " + p.Name)
	if p.Team != "" {
		name += " of team " + p.Team
	}
	return withTarget(name+" in "+p.Environment, p.Target)
}

func amount(n float64, unit string) string { return humanize.FtoaWithDigits(n, 3) + unit }

func yesOrNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// firstLine shortens a person's text to fit a row.
func firstLine(text string) string {
	const most = 80
	line, _, more := strings.Cut(text, "\n")
	if runes := []rune(line); len(runes) > most {
		line, more = string(runes[:most]), true
	}
	if more {
		return line + "…"
	}
	return line
}
