package portal

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ending is a field in which a person says until when something lasts.
type ending struct {
	field, what string
	maxDays     int
}

var (
	freezeEnd = ending{"until", "A freeze", MaxFreezeDays}
	leaseEnd  = ending{"expires_at", "A lease", MaxLeaseDays}
)

func (e ending) read(text string, now time.Time, problems *[]fault.Problem) time.Time {
	end := readMoment(text, now.UTC()).UTC()
	switch complain := func(message string) { *problems = append(*problems, fault.Problem{Field: e.field, Message: message}) }; {
	case end.IsZero():
		complain(`Say how long, as in "4 hours" or "3d", or until when, as in "Friday" or, with the year first, "` + now.UTC().Add(day).Format("2006-01-02 15:04") + `" in UTC.`)
	case !end.After(now):
		complain("That is " + request.Moment(end) + ", which has passed.")
	case end.Sub(now) > time.Duration(e.maxDays)*day:
		complain(fmt.Sprintf("%s lasts %d days at most.", e.what, e.maxDays))
	}
	return end
}

var (
	lead       = regexp.MustCompile(`^(until|till|for|in) `)
	article    = regexp.MustCompile(`^(an?|one) `)
	months     = regexp.MustCompile(`^([0-9]{1,3}) ?(months?|years?)$`)
	dateAndDay = regexp.MustCompile(`([0-9])T([0-9])`)
)

// readMoment takes a length of time from now, or a moment, which is in UTC unless it gives an offset. A day counts to its end. It
// is the zero time for anything else, a date that starts with two numbers included.
func readMoment(text string, now time.Time) time.Time {
	text = article.ReplaceAllString(lead.ReplaceAllString(strings.ToLower(strings.Join(strings.Fields(text), " ")), ""), "1 ")
	if span, err := catalog.ParseSpan(text); err == nil {
		return now.Add(span)
	}
	if match := months.FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // It is digits.
		return now.AddDate(0, n*map[byte]int{'m': 1, 'y': 12}[match[2][0]], 0)
	}
	for ahead := range 7 {
		then := now.Truncate(day).AddDate(0, 0, ahead)
		if weekday := strings.ToLower(then.Weekday().String()); text == weekday || text == weekday[:3] || text == map[int]string{0: "today", 1: "tomorrow"}[ahead] && text != "" {
			return then.Add(day)
		}
	}
	plain := strings.NewReplacer("/", "-", ",", "").Replace(dateAndDay.ReplaceAllString(strings.TrimSuffix(strings.ToUpper(text), "UTC"), "$1 $2"))
	for _, date := range []string{"2006-1-2", "2006.1.2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 15:04Z07:00", " 15:04:05Z07:00", " 15:04 Z07:00"} {
			if moment, err := time.Parse(date+clock, strings.TrimSpace(plain)); err == nil {
				return moment.Add(map[string]time.Duration{"": day}[clock])
			}
		}
	}
	return time.Time{}
}
