package input

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/timespan"
	"github.com/sutler-portal/sutler/app/core/request"
)

const day = 24 * time.Hour

// Deadline is a form's field in which a person says until when something lasts.
type Deadline struct {
	Field string
	// Subject is what lasts, as the start of a sentence: "A lease".
	Subject string
	MaxDays int
}

// Read returns the time that the text names, in UTC, and adds what is wrong with it to problems.
func (d Deadline) Read(text string, now time.Time, problems *Problems) time.Time {
	end := parseTime(text, now.UTC()).UTC()
	switch {
	case end.IsZero():
		example := now.UTC().Add(day).Format("2006-01-02 15:04")
		problems.Add(d.Field,
			`Say how long, as in "4 hours" or "3d", or until when, as in "Friday" or, with the year first, "`+example+`" in UTC.`)
	case !end.After(now):
		problems.Add(d.Field, "That is "+request.Moment(end)+", which has passed.")
	case end.Sub(now) > time.Duration(d.MaxDays)*day:
		problems.Add(d.Field, fmt.Sprintf("%s lasts %d days at most.", d.Subject, d.MaxDays))
	}
	return end
}

var (
	preposition   = regexp.MustCompile(`^(until|till|for|in) `)
	article       = regexp.MustCompile(`^(an?|one) `)
	monthsOrYears = regexp.MustCompile(`^([0-9]{1,3}) ?(months?|years?)$`)
	isoSeparator  = regexp.MustCompile(`([0-9])T([0-9])`)

	// No layout starts with two numbers, since 01/02/2030 is another day in each country.
	dateLayouts  = []string{"2006-1-2", "2006.1.2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
	clockLayouts = []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "15:04 Z07:00"}
)

// parseTime reads a length of time from now, the name of a day, or a date. It returns the zero time for anything else.
func parseTime(text string, now time.Time) time.Time {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	text = preposition.ReplaceAllString(text, "")
	text = article.ReplaceAllString(text, "1 ")

	if span, err := timespan.Parse(text); err == nil {
		return now.Add(span)
	}
	if match := monthsOrYears.FindStringSubmatch(text); match != nil {
		months, _ := strconv.Atoi(match[1]) // It is digits.
		if strings.HasPrefix(match[2], "year") {
			months *= 12
		}
		return now.AddDate(0, months, 0)
	}
	if start, ok := namedDay(text, now.Truncate(day)); ok {
		return start.Add(day)
	}
	return parseDate(text)
}

// namedDay returns the start of today, of tomorrow, or of a weekday within the seven days that start today.
func namedDay(text string, today time.Time) (time.Time, bool) {
	switch text {
	case "today":
		return today, true
	case "tomorrow":
		return today.AddDate(0, 0, 1), true
	}
	for ahead := range 7 {
		start := today.AddDate(0, 0, ahead)
		weekday := strings.ToLower(start.Weekday().String())
		if text == weekday || text == weekday[:3] {
			return start, true
		}
	}
	return time.Time{}, false
}

// parseDate reads a date, which is in UTC unless it gives an offset. Without a time of day, it means the end of that day.
func parseDate(text string) time.Time {
	text = strings.TrimSuffix(strings.ToUpper(text), "UTC")
	text = isoSeparator.ReplaceAllString(text, "$1 $2")
	text = strings.TrimSpace(strings.NewReplacer("/", "-", ",", "").Replace(text))
	for _, date := range dateLayouts {
		if start, err := time.Parse(date, text); err == nil {
			return start.Add(day)
		}
		for _, clock := range clockLayouts {
			if moment, err := time.Parse(date+" "+clock, text); err == nil {
				return moment
			}
		}
	}
	return time.Time{}
}
