package portal

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/fault"
)

func TestAnEndIsReadAsPeopleWriteIt(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for want, texts := range map[string][]string{
		"01-01 13:30": {"90m", "1h30m", " 1 Hour, 30 mins ", "1.5 hrs", "2030-01-01 13:30", "2030/1/1  13:30 utc", "2030-01-01t14:30+01:00", "2030-01-01T13:30:00.000Z"},
		"01-08 12:00": {"7d", "7 days", "1 week", "168h"},
		"01-03 00:00": {"2030-01-02", "2030.1.2"},
		"year first":  {"", "4", "01/02/2030", "2 months", "1,5h", "friday", "-1h"},
		"has passed":  {"2029-12-31", "0h"},
		"90 days":     {"91d"},
	} {
		for _, text := range texts {
			var problems []fault.Problem
			got := readEnd(text, now, &problems).Format("01-02 15:04")
			if len(problems) > 0 {
				got = problems[0].Message
			}
			if !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}
