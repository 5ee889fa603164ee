package request_test

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestARefusalThatAReleaseStoredCallsOnNobodyToFixIt(t *testing.T) {
	for message, want := range map[string]Awaited{
		"The platform team no longer allows deletions in prod.": AwaitsTeam,
		"The module cannot be read.":                            AwaitsPlatformTeam,
	} {
		r := New("req-1", leasedDraft(), by("author"))
		r.Current.Hold = &Hold{Cause: HoldSetup, Message: message}
		if got := r.Awaits(); got != want {
			t.Errorf("%q awaits %s, want %s", message, got, want)
		}
	}
}
