package input

import (
	"fmt"
	"regexp"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

const day = 24 * time.Hour

// Deadline is a form's field in which a person says until when something lasts.
type Deadline struct {
	Field string
	// Subject is what lasts, as the start of a sentence: "A freeze".
	Subject string
	MaxDays int
	// OnPage is true for a field of a page, where "3m" may mean months. In the API and on the command line it means minutes.
	OnPage bool
}

var (
	minutesOrMonths = regexp.MustCompile(`^([0-9]{1,5}(?:\.[0-9]+)?) ?m$`)
	dayOrMonthFirst = regexp.MustCompile(`^[0-9]{1,2}[./-][0-9]{1,2}([./ -]|$)`)
)

// Read returns the time that the text names, in UTC, and adds what is wrong with it to problems.
func (d Deadline) Read(text string, now time.Time, problems *Problems) time.Time {
	text, now = cleanTime(text), now.UTC()
	if match := minutesOrMonths.FindStringSubmatch(text); match != nil && d.OnPage {
		problems.Add(d.Field, fmt.Sprintf(`"%s" could mean minutes or months. Write the unit in full.`, match[0]))
		return time.Time{}
	}
	end := parseTime(text, now).UTC()
	example := now.AddDate(0, 0, 30)
	switch {
	case end.IsZero() && dayOrMonthFirst.MatchString(text):
		problems.Add(d.Field, fmt.Sprintf(`Some countries write the day first, and others the month. `+
			`Write the month as a word (%q), or put the year first (%q).`, example.Format("2 Jan"), example.Format(time.DateOnly)))
	case end.IsZero():
		problems.Add(d.Field, fmt.Sprintf(`Sutler cannot read this as one date or length of time. `+
			`Write it like "4 hours", "3 weeks", "Friday" or %q, or with the year first, like %q. Times are in UTC.`,
			example.Format("2 Jan"), example.Format("2006-01-02 15:04")))
	case !end.After(now):
		problems.Add(d.Field, "That is "+request.EndDate(end)+", which has passed.")
	case end.Sub(now) > time.Duration(d.MaxDays)*day:
		problems.Add(d.Field, fmt.Sprintf("That is %s. %s can last %d days at most.", request.EndDate(end), d.Subject, d.MaxDays))
	}
	return end
}

// DeadlineText writes an end so that Read gives it back.
func DeadlineText(end time.Time) string {
	if lastDay, ok := request.DayEndingAt(end); ok {
		return lastDay.Format("2 Jan 2006")
	}
	if end.Second() != 0 {
		return end.UTC().Format("2006-01-02 15:04:05 MST")
	}
	return end.UTC().Format("2006-01-02 15:04 MST")
}
