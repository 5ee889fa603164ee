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
			Contains(t, fmt.Sprint(err), append(words, "FAIL", "To fix: ")...)
			Absent(t, fmt.Sprint(err), s.Site.Settings.Token)
		}
		fails([]string{"The token is wrong, revoked or expired"}, "--forge-token", "wrong-token")
		fails([]string{"Check SUTLER_FORGE_REPO"}, "--forge-repo", "nobody/nothing")
		fails([]string{"SUTLER_FORGE_BRANCH"}, "--forge-branch", "trunk")
		s.Site.Protect(forgetest.Rules{})
		fails([]string{"main does not require " + forge.ApprovalCheck})
	})
}

func TestTheDoctorStartsEachSharedRootAndNamesOneThatCannotStart(t *testing.T) {
	t.Parallel()
	s := StartStores(t)
	doctor := func() (string, error) { return s.Command(s.Scratch, "doctor", "--engine", EngineProgram()) }
	report, err := doctor()
	Contains(t, fmt.Sprint(report, err), "In dev, stacks/storage starts with", "In prod, stacks/storage starts with")

	clone := s.Clone()
	clone.Write("stacks/storage/backend.tf", "terraform {\nbackend \"local\" {}\n}\n")
	clone.Push()
	_, err = doctor()
	Contains(t, fmt.Sprint(err), "FAIL  kind store", "keeps its state in a local file", "Check stacks/storage")
}
