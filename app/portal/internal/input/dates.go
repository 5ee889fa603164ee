package input

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/timespan"
)

var (
	preposition = regexp.MustCompile(`^(until|till|through|by|on|for|in) `)
	article     = regexp.MustCompile(`^(an?|one) `)
	// endOfDay is what request.EndDate adds to a day, for whoever pastes that.
	endOfDay      = regexp.MustCompile(` \(end of day, utc\)$`)
	monthsOrYears = regexp.MustCompile(`^([0-9]{1,3}) ?(months?|mos?|years?|yrs?|y)$`)
	isoSeparator  = regexp.MustCompile(`([0-9])t([0-9])`)
	ordinal       = regexp.MustCompile(`\b([0-9]{1,2})(?:st|nd|rd|th)\b(?: of)?`)
	// wordStop is a full stop that ends an abbreviation, or stands between a day and the name of its month.
	wordStop = regexp.MustCompile(`([a-z])\.|\.( [a-z])`)
	// clock is a time of day at the end of a text, with its offset from UTC if it has one.
	clock = regexp.MustCompile(` (?:at )?([0-9]{1,2}(?::[0-9:.]+(?: ?(?:z|[+-][0-9:]+))?|(?::[0-9]{2})? ?[ap]m))$`)

	// No layout starts with two numbers, since 01/02/2030 is another day in each country.
	dateLayouts = []string{"2006-1-2", "2006.1.2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2-Jan-2006"}
	// yearlessLayouts have the year that parseDate tries in front.
	yearlessLayouts = []string{"2006 2 Jan", "2006 2 January", "2006 Jan 2", "2006 January 2", "2006 2-Jan"}
	clockLayouts    = []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "15:04 Z07:00", "3PM", "3 PM", "3:04PM", "3:04 PM"}
)

// cleanTime brings a typed time to lower case, and drops the spaces and words that change nothing.
func cleanTime(text string) string {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	text = endOfDay.ReplaceAllString(strings.TrimSuffix(text, "."), "")
	text = preposition.ReplaceAllString(text, "")
	return article.ReplaceAllString(strings.TrimPrefix(text, "the "), "1 ")
}

// parseTime reads a clean text as a length of time from now, or as a day with or without a time. A day alone means its end.
// It returns the zero time for anything else.
func parseTime(text string, now time.Time) time.Time {
	if span, err := timespan.Parse(text); err == nil {
		return now.Add(span)
	}
	if match := monthsOrYears.FindStringSubmatch(text); match != nil {
		months, _ := strconv.Atoi(match[1]) // It is digits.
		if strings.HasPrefix(match[2], "y") {
			months *= 12
		}
		return now.AddDate(0, months, 0)
	}

	text = isoSeparator.ReplaceAllString(strings.TrimSuffix(text, "utc"), "$1 $2")
	text = strings.Join(strings.Fields(strings.NewReplacer("/", "-", ",", " ").Replace(text)), " ")
	sinceMidnight := day
	if match := clock.FindStringSubmatch(text); match != nil {
		var ok bool
		sinceMidnight, ok = parseClock(match[1])
		if !ok {
			return time.Time{}
		}
		text = strings.TrimSuffix(text, match[0])
	}
	text = wordStop.ReplaceAllString(ordinal.ReplaceAllString(text, "$1"), "$1$2")
	start, ok := parseDay(text, now.Truncate(day))
	if !ok {
		return time.Time{}
	}
	return start.Add(sinceMidnight)
}

// parseClock returns how long after midnight in UTC a time of day is. With an offset, that may be negative or more than a day.
func parseClock(text string) (time.Duration, bool) {
	midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC) // The day that time.Parse assumes.
	for _, layout := range clockLayouts {
		if moment, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return moment.Sub(midnight), true
		}
	}
	return 0, false
}

// parseDay returns the start of the day that the text names. "Friday" may be today, and "next Friday" is the first one after today.
func parseDay(text string, today time.Time) (time.Time, bool) {
	switch text {
	case "today":
		return today, true
	case "tomorrow":
		return today.Add(day), true
	}
	if name, next := strings.CutPrefix(text, "next "); next {
		return firstWeekday(name, today.Add(day))
	}
	if start, ok := firstWeekday(strings.TrimPrefix(text, "this "), today); ok {
		return start, true
	}
	name, date, _ := strings.Cut(text, " ")
	if named, ok := firstWeekday(name, today); ok {
		start, ok := parseDate(date, today)
		return start, ok && start.Weekday() == named.Weekday()
	}
	return parseDate(text, today)
}

// firstWeekday returns the first day with that name, or with three or more of its letters, from the given day on.
func firstWeekday(name string, from time.Time) (time.Time, bool) {
	for ahead := range 7 {
		start := from.AddDate(0, 0, ahead)
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(start.Weekday().String()), name) {
			return start, true
		}
	}
	return time.Time{}, false
}

var september = regexp.MustCompile(`\bsept\b`)

// parseDate reads a date. Without a year, it is the first such day from today on.
func parseDate(text string, today time.Time) (time.Time, bool) {
	text = september.ReplaceAllString(text, "sep")
	for _, layout := range dateLayouts {
		if start, err := time.Parse(layout, text); err == nil {
			return start, true
		}
	}
	for _, year := range []int{today.Year(), today.Year() + 1} {
		for _, layout := range yearlessLayouts {
			start, err := time.Parse(layout, strconv.Itoa(year)+" "+text)
			if err == nil && !start.Before(today) {
				return start, true
			}
		}
	}
	return time.Time{}, false
}
