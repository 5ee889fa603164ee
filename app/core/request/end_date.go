package request

import "time"

// EndDate puts in words the moment until which something lasts. Whoever types a day means its end, which is stored as the
// midnight after it. So midnight is named by the day before.
func EndDate(t time.Time) string {
	if day, ok := DayEndingAt(t); ok {
		return day.Format("2 Jan 2006") + " (end of day, UTC)"
	}
	return Moment(t)
}

// DayEndingAt returns the start of the day, in UTC, that ends at t. It reports false if t is not midnight.
func DayEndingAt(t time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	return t.UTC().Add(-day), t.Equal(t.Truncate(day))
}
