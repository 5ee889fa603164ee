package ui

import (
	"testing"
	"time"
)

func TestALengthOfTimeIsWrittenInItsLargestUnit(t *testing.T) {
	for _, tt := range []struct {
		length            time.Duration
		rounded, measured string
	}{
		{1300 * time.Millisecond, "under a minute", "1.3 s"},
		{50 * time.Second, "1 minute", "50 s"},
		{45 * time.Minute, "45 minutes", "45 min"},
		{5*time.Hour + 42*time.Minute, "6 hours", "5.7 h"},
		{7*day - time.Second, "7 days", "7.0 days"},
	} {
		if got := Length(tt.length); got != tt.rounded {
			t.Errorf("Length(%s) = %q, want %q", tt.length, got, tt.rounded)
		}
		if got := Duration(tt.length); got != tt.measured {
			t.Errorf("Duration(%s) = %q, want %q", tt.length, got, tt.measured)
		}
	}
}
