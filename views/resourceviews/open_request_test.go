package resourceviews

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAResourcesPageSaysWhatItsOpenRequestIsForAndHowFarItGot(t *testing.T) {
	failed := request.Revision{Apply: &request.Apply{Result: request.Errored}}
	for want, r := range map[string]request.Request{
		"A request to change it has failed.":                     {Action: request.Update, Current: failed},
		"A request to delete it is being applied.":               {Action: request.Delete, Current: request.Revision{Cleared: true}},
		"A request to stop managing it is on hold.":              {Action: request.Forget, Current: request.Revision{Hold: &request.Hold{}}},
		"A request to move its end date has failed.":             {Action: request.Update, Source: request.Source{Extension: true}, Current: failed},
		"A request to delete it has failed.":                     {Action: request.Delete, Source: request.Source{Expiry: "req-1"}, Current: failed},
		"The revert of a request to delete it is being applied.": {Action: request.Delete, Current: request.Revision{Reverts: true, Cleared: true}},
	} {
		if got := openRequestSentence(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, action := range request.Actions {
		if purposes[action] == "" {
			t.Errorf("there are no words for the action %s", action)
		}
	}
	for _, phase := range request.OpenPhases() {
		if progress[phase] == "" {
			t.Errorf("there are no words for the phase %s", phase)
		}
	}
}
