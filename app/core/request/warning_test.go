package request_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestATeamLearnsOfARestrictedWarningButNotItsWords(t *testing.T) {
	warnings := request.EngineWarnings{
		{Summary: "Failed", Detail: "beta has too many", Where: "check.beta", FailedCheck: true, Restricted: true},
		{Summary: "Deprecated", Where: "alpha"},
	}
	shown := warnings.ForTeam()
	if strings.Contains(fmt.Sprintf("%#v", shown), "beta") || shown.FailedChecks() != 1 || shown[1] != warnings[1] {
		t.Errorf("the team reads %#v", shown)
	}
}

func TestOnlyAPlanWhoseWarningsWereKeptCanHaveANewFailedCheck(t *testing.T) {
	stored := func(warnings request.EngineWarnings) request.EngineWarnings {
		var p request.Plan
		text, _ := json.Marshal(request.Plan{Warnings: warnings})
		if err := json.Unmarshal(text, &p); err != nil {
			t.Fatal(err)
		}
		return p.Warnings
	}
	failing := request.EngineWarnings{{Where: "check.small", FailedCheck: true}}
	if failing.FailMoreThan(stored(nil)) || !failing.FailMoreThan(stored(request.EngineWarnings{})) || failing.FailMoreThan(stored(failing)) {
		t.Error("a failed check is new only to a plan that is known to have lacked it")
	}
}
