package admin_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/portal/admin"
)

func TestTimeToReadyIsANearestRankPercentile(t *testing.T) {
	day := admin.Period{Ready: []time.Duration{1, 2, 3, 4, 5, 6, 7, 8, 9, 100}}
	if got := []time.Duration{day.TimeToReady(50), day.TimeToReady(90), day.TimeToReady(91), (admin.Period{}).TimeToReady(50)}; !slices.Equal(got, []time.Duration{5, 9, 100, 0}) {
		t.Errorf("got %d", got)
	}
}
