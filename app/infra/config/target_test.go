package config_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

func TestARunGetsOnlyItsOwnTargetsCredentialsAndACommandLearnsTheTarget(t *testing.T) {
	credentials, err := load(t, `
credentials { command = ["sh", "-c", "printf '{\"env\": {\"TOLD\": \"%s\"}}' \"$SUTLER_RUN_TARGET\""] }
credentials {
  target = " EU"
  env    = { EU = "eu" }
}
credentials {
  environment = "dev"
  target      = "us"
  env         = { US = "us" }
}`)
	if err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]string{"eu": "eu,eu,", "us": "us,,", "": ",,"} {
		subject := config.Subject{ResourceID: request.ResourceID{Environment: "prod"}, Target: target}
		env, _, _, err := credentials.Fetch(t.Context(), subject, config.PlanPhase, runner.Helper)
		if got := env["TOLD"] + "," + env["EU"] + "," + env["US"]; err != nil || got != want {
			t.Errorf("a run in %q gets %q and %v, want %q", target, got, err, want)
		}
	}
}
