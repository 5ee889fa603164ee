package stories

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestATeamsValuesAreAppliedAndSealedForThatTeamAlone(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	repo := s.Clone()
	repo.Replace("sutler.hcl", `team "alpha" { groups = ["ml-alpha"] }`,
		"team \"alpha\" {\ngroups = [\"ml-alpha\"]\nvalues { text = \"from the block\" }\n}")
	repo.Push()

	first := s.InReview(Note, `{}`)
	repo.Replace("sutler.hcl", `team "beta"`, "team \"gamma\" {\nvalues { text = \"another\" }\n}\nteam \"beta\"")
	repo.Push()
	s.Land(first, "done")
	Equal(t, "the output", s.Output(Note, "text"), "from the block")
	Equal(t, "sync", s.Resource(Note).Sync, "synced")

	second := s.InReview("dev/alpha/note/two", `{}`)
	repo.Git("pull", "--quiet")
	repo.Replace("sutler.hcl", "from the block", "changed")
	repo.Push()
	Equal(t, "sync after the value has changed", s.Resource(Note).Sync, "out_of_sync")
	if again := s.Land(second, "in_review"); again.Seal == second.Seal {
		t.Error("the plan has the same seal with another value")
	}
}
