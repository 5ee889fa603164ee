package drift_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/monitor/drift"
)

func TestEachRootHasItsOwnTurnInTheNight(t *testing.T) {
	now := time.Date(2030, 3, 1, 2, 30, 0, 0, time.FixedZone("Seoul", 9*3600))
	for _, tt := range []struct {
		every        time.Duration
		window, want string
	}{
		{24 * time.Hour, "01:00-05:00", "[1 2 3 4]"}, {24 * time.Hour, " 22 – 2.00", "[0 1 22 23]"}, {7 * 24 * time.Hour, "23:00-24:00", "[23]"},
		{3 * time.Hour, "1-2", "[2 3 4 5]"},
	} {
		s, hours := drift.Schedule{DriftEvery: tt.every, DriftWindow: tt.window, HealthEvery: time.Minute}, map[int]bool{}
		if err := s.Check(); err != nil {
			t.Fatal(err)
		}
		for i := range 200 {
			root := request.RootID(fmt.Sprint("root", i))
			first := s.NextDrift(root, now)
			if hours[first.Hour()] = true; !first.After(now) || first.Sub(now) > tt.every || s.NextDrift(root, first).Sub(first) != tt.every {
				t.Fatalf("%s has its turns at %s and %s", root, first, s.NextDrift(root, first))
			}
		}
		if got := fmt.Sprint(slices.Sorted(maps.Keys(hours))); got != tt.want {
			t.Errorf("every %s in %s uses the hours %s, want %s", tt.every, tt.window, got, tt.want)
		}
	}
	if err := (drift.Schedule{DriftWindow: "nightly", HealthEvery: time.Minute}).Check(); err == nil {
		t.Error("a window in words was accepted")
	}
}
