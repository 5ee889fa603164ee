package requests

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAnExtensionEndsLaterThanItsLeaseAndWithinTheLimit(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)
	week := request.Lease{Until: now.Add(2 * day), Term: 7 * day}
	year := request.Lease{Until: now.Add(300 * day), Term: 300 * day}

	for _, tt := range []struct {
		lease request.Lease
		typed string
		want  time.Time
	}{
		{week, " ", now.Add(9 * day)},
		{week, "2030-03-24T12:00:00Z", now.Add(20 * day)},
		{year, "", now.Add(MaxLeaseDays * day)},
	} {
		if got, err := laterEnd(tt.lease, tt.typed, now); err != nil || !got.Equal(tt.want) {
			t.Errorf("%+v: got %s, %v", tt, got, err)
		}
	}
	for typed, want := range map[string]string{"2030-03-05T12:00:00Z": "It lasts until", "2032-03-04T12:00:00Z": "366 days"} {
		if _, err := laterEnd(week, typed, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", typed, err, want)
		}
	}
}
