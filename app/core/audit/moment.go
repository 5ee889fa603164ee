package audit

import (
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

// period is the time that a typed date stands for: a whole day, a minute or a second. Both ends are included.
type period struct{ first, last time.Time }

func periodOf(start time.Time, length time.Duration) period {
	return period{first: start.UTC(), last: start.UTC().Add(length - time.Millisecond)}
}

var (
	isoSeparator = regexp.MustCompile(`([0-9])T([0-9])`)
	ordinal      = regexp.MustCompile(`([0-9])(ST|ND|RD|TH|\.) ([A-Z]|[0-9]{4})`)
	yearFirst    = regexp.MustCompile(`^([0-9]{4})[./]([0-9]{1,2})[./]`)
	beforeSuffix = regexp.MustCompile(`([0-9]) (AM|PM|Z|[+-][0-9]{2}:[0-9]{2})`)

	// No layout starts with two numbers, since 01/02/2030 is another day in each country.
	dateLayouts = []string{"2006-1-2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006"}
	// clockLayouts say how much time each way of writing it covers.
	clockLayouts = map[string]time.Duration{
		"":                day,
		" 15:04":          time.Minute,
		" 15:04Z07:00":    time.Minute,
		" 3:04PM":         time.Minute,
		" 3PM":            time.Minute,
		" 15:04:05":       time.Second,
		" 15:04:05Z07:00": time.Second,
	}
)

// parsePeriod reads a date with or without a time of day, in UTC unless it has an offset. An RFC 3339 time, as scripts
// send it, is that exact moment. A blank text gives the zero period.
func parsePeriod(text string, now time.Time) (period, bool) {
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	switch today := now.UTC().Truncate(day); text {
	case "":
		return period{}, true
	case "TODAY":
		return periodOf(today, day), true
	case "YESTERDAY":
		return periodOf(today.Add(-day), day), true
	}
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return period{first: exact, last: exact}, true
	}
	text = plainSpelling(text)
	for _, date := range dateLayouts {
		for clock, length := range clockLayouts {
			if start, err := time.Parse(date+clock, text); err == nil {
				return periodOf(start, length), true
			}
		}
	}
	return period{}, false
}

// plainSpelling removes what differs between spellings of one date, from a text in capitals.
func plainSpelling(text string) string {
	text = strings.ReplaceAll(strings.TrimSuffix(text, "UTC"), ",", " ")
	text = strings.Join(strings.Fields(text), " ")
	text = isoSeparator.ReplaceAllString(text, "$1 $2")
	text = ordinal.ReplaceAllString(text, "$1 $3")
	text = yearFirst.ReplaceAllString(text, "$1-$2-")
	return beforeSuffix.ReplaceAllString(text, "$1$2")
}
