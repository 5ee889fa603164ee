package request_test

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestTheEndOfADayIsNamedByThatDay(t *testing.T) {
	midnight := time.Date(2030, time.February, 1, 0, 0, 0, 0, time.UTC)
	for end, want := range map[time.Time]string{
		midnight:                                 "31 Jan 2030 (end of day, UTC)",
		midnight.In(time.FixedZone("CET", 3600)): "31 Jan 2030 (end of day, UTC)",
		midnight.Add(time.Minute):                "1 Feb 2030, 00:01 UTC",
		midnight.Add(-time.Hour):                 "31 Jan 2030, 23:00 UTC",
	} {
		if got := request.EndDate(end); got != want {
			t.Errorf("%s reads %q, want %q", end, got, want)
		}
	}
}
