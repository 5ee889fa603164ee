package requests_test

import (
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// giveNotes stores notes of one GPU each in dev as if they had been applied.
func giveNotes(g *portaltest.Rig, team string, count int) {
	for i := range count {
		resource := must(g.Source.Main()).PlaceNew(request.ResourceID{Environment: "dev", Team: team, Kind: "note", Name: fmt.Sprint("note-", i)})
		resource.Applied, resource.AppliedAt = "gpus = 1\n", g.Now()
		g.Fails(g.Store.AssignEntry(g.T.Context(), resource, nil, audit.Entry{Action: audit.AssignEntry}), "[]")
	}
}

// tally counts the results of a submission for a whole team, and gives the first reason for skipping a resource.
func tally(g *portaltest.Rig, a access.Actor, sub requests.TeamSubmission) string {
	done := must(g.Requests.SubmitForTeam(g.T.Context(), a, sub))
	skipped := append(done.With(requests.Refused), requests.Outcome{})
	return fmt.Sprintf("%d opened, %d open already, %d left, %d skipped. %s",
		len(done.With(requests.Opened)), len(done.With(requests.OpenAlready)), done.Left, len(skipped)-1, skipped[0].Reason)
}

func TestATransferOfAllStopsAtItsLimitAndGoesOnWhenRepeated(t *testing.T) {
	tier.Long(t)
	g := portaltest.New(t, `
team "alpha" { groups = ["ml"] }
team "beta" { groups = ["other"] }
kind "note" { module = "modules/note" }
environment "dev" {}`)
	giveNotes(g, "alpha", requests.MaxForTeam+2)
	all := requests.TeamSubmission{Action: request.Transfer, Team: "alpha", ToTeam: "beta", Reason: "Merged"}
	g.Starts(tally(g, member(g), all), "100 opened, 0 open already, 2 left, 0 skipped")
	g.Starts(tally(g, member(g), all), "2 opened, 100 open already, 0 left, 0 skipped")
}

func TestATransferOfAllSkipsWhatTheReceiverHasNoRoomForOrIsNotOffered(t *testing.T) {
	g := portaltest.New(t, `
team "alpha" { groups = ["ml"] }
team "beta" { groups = ["other"] }
team "gamma" { groups = ["other"] }
kind "note" { module = "modules/note" }
environment "dev" {
  teams = ["alpha", "beta"]
  capacity "gpus" {
    kind  = "note"
    field = "gpus"
    total = 8
    teams = { beta = 2 }
  }
}`)
	giveNotes(g, "alpha", 3)
	all := requests.TeamSubmission{Action: request.Transfer, Team: "alpha", ToTeam: "gamma", Reason: "Merged"}
	g.Starts(tally(g, member(g), all), "0 opened, 0 open already, 0 left, 3 skipped. The platform team does not offer note in dev to team gamma.")
	all.ToTeam = "beta"
	g.Starts(tally(g, member(g), all), "2 opened, 0 open already, 0 left, 1 skipped")
}

func TestOnlyAnAdminRemovesAllThatATeamHasLeftEvenIfGitNeverHadTheTeam(t *testing.T) {
	g := portaltest.New(t, "")
	giveNotes(g, "closed", 2)
	all := requests.TeamSubmission{Action: request.Forget, Team: " Closed", Confirm: "closed", Reason: "Managed elsewhere"}
	for groups, want := range map[string]string{"ml-alpha": "404", "platform": "403"} {
		_, err := g.Requests.SubmitForTeam(t.Context(), g.Actor(g.SignIn(groups, portaltest.In(groups))), all)
		g.Fails(err, want)
	}
	g.Starts(tally(g, g.Actor(g.SignIn("admin", portaltest.In("platform-admins"))), all), "2 opened")
}
