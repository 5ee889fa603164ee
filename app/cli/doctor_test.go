package cli_test

import (
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestForgeFaultsAreNamedByTheDoctorWithTheirCures(t *testing.T) {
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil)
		fails := func(words []string, flags ...string) {
			t.Helper()
			_, err := s.Command(s.Scratch, append([]string{"doctor"}, flags...)...)
			Contains(t, fmt.Sprint(err), append(words, "FAIL", "To mend: ")...)
			Absent(t, fmt.Sprint(err), s.Site.Settings.Token)
		}
		fails([]string{"The token is wrong, revoked or expired"}, "--forge-token", "wrong-token")
		fails([]string{"Check SUTLER_FORGE_REPO"}, "--forge-repo", "nobody/nothing")
		fails([]string{"SUTLER_FORGE_BRANCH"}, "--forge-branch", "trunk")
		s.Site.Protect(forgetest.Rules{})
		fails([]string{"main does not require " + forge.ApprovalCheck})
	})
}
