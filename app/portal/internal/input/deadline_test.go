package input_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

func TestAnEndIsReadAsPeopleWriteIt(t *testing.T) {
	freezeEnd := input.Deadline{Field: "until", Subject: "A freeze", MaxDays: 90}
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for want, texts := range map[string][]string{
		"01-01 13:30": {"90m", "1h30m", " 1 Hour, 30 mins ", "1.5 hrs", "2030-01-01 13:30", "2030/1/1  13:30 utc", "2030-01-01t14:30+01:00", "2030-01-01T13:30:00.000Z"},
		"01-08 12:00": {"7d", "7 days", "1 week", "for a week", "168h"},
		"01-03 00:00": {"2030-01-02", "2030.1.2", "tomorrow", "3 Jan 2030, 00:00 UTC"},
		"year first":  {"", "4", "01/02/2030", "1,5h", "next friday", "2030-01-02 10:00 CET", "-1h"},
		"01-05 00:00": {"friday", "until Fri", "4 Jan 2030", "january 4, 2030"},
		"03-01 12:00": {"2 months", "for 2 Months"},
		"has passed":  {"2029-12-31", "0h"},
		"90 days":     {"91d"},
	} {
		for _, text := range texts {
			var problems input.Problems
			got := freezeEnd.Read(text, now, &problems).Format("01-02 15:04")
			if len(problems) > 0 {
				got = problems[0].Message
			}
			if !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}
