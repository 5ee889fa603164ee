package resources_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
)

func TestATeamSeesOnlyTheCapacitiesOfTargetsThatItMayUse(t *testing.T) {
	const capacity = `
    capacity "gpus" {
      total    = 8
      per_team = 4
      counts "note" { field = "gpus" }
    }`
	g := portaltest.New(t, `
admins { groups = ["admins"] }
team "alpha" { groups = ["alpha"] }
team "beta" { groups = ["beta"] }
kind "note" { module = "modules/note" }
environment "dev" {
  target "us" {`+capacity+`
  }
  target "eu" {
    teams = ["beta"]`+capacity+`
  }
}`)
	for group, want := range map[string]string{
		"alpha":  `["gpus in dev (us)" "gpus of team alpha in dev (us)"]`,
		"beta":   `["gpus in dev (us)" "gpus in dev (eu)" "gpus of team beta in dev (us)" "gpus of team beta in dev (eu)"]`,
		"admins": `["gpus in dev (us)" "gpus in dev (eu)"]`,
	} {
		user := access.User{Person: request.Person{ID: group}, Groups: []string{group}}
		a, _ := access.Resolve(user, portaltest.Must(g.Source.Main()).Catalog)
		ledger := portaltest.Must(g.Resources.Ledger(t.Context(), a))
		var titles []string
		for _, pool := range slices.Concat(ledger.Pools, ledger.TeamPools) {
			titles = append(titles, pool.Title())
		}
		if got := fmt.Sprintf("%q", titles); got != want {
			t.Errorf("%s sees %s, want %s", group, got, want)
		}
	}
}
