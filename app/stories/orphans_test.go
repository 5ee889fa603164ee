package stories

import (
	"net/url"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// seatModule cannot be planned without a value from its team's block, nor without the team's entry in a map.
const seatModule = `
variable "name" { type = string }
variable "team" { type = string }
variable "principal" { type = string }
variable "floors" { type = map(number) }
resource "terraform_data" "seat" {
  count = var.floors[var.team] > 0 ? 1 : 0
  input = var.principal
}
output "principal" { value = var.principal }`

const (
	alphaBlock = "team \"alpha\" {\ngroups = [\"ml-alpha\"]\nvalues { principal = \"alpha-role\" }\n" +
		"values_in \"lab\" { principal = \"alpha-lab\" }\n}\n"
	labBlock  = "environment \"lab\" {}\n"
	seatTeams = alphaBlock + labBlock + `
team "beta" {
  groups = ["ml-beta"]
  values { principal = "beta-role" }
}
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
environment "dev" {}
kind "seat" { module = "modules/seat" }
`
)

func TestAnAdminActsOnWhatARemovedTeamHasLeft(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const floors = "environments/dev/seat.tfvars"
	s := StartNotes(t, scaffold.Files{
		"sutler.hcl": []byte(seatTeams), "modules/seat/main.tf": []byte(seatModule), floors: []byte("floors = { alpha = 1, beta = 2 }\n"),
	})
	for _, name := range []string{"given", "deleted", "leased"} {
		submission := s.Submission("create", "dev/alpha/seat/"+name, `{}`)
		if name == "leased" {
			submission.ExpiresAt = "for 2 hours"
		}
		s.Land(s.Await(s.Submit(Alpha, submission), "in_review"), "done")
	}
	unwanted := s.InReview("dev/alpha/seat/late", `{}`)
	removeAll := api.TeamSubmission{Action: "delete", Confirm: "alpha", Reason: "The team is closed"}
	s.Call(Admin, "POST", "/teams/alpha/requests", removeAll).Expect(403)

	repo, plans := s.Clone(), s.Engine.Count("plan")
	repo.Replace("sutler.hcl", alphaBlock+labBlock, "")
	repo.Push()
	orphans := Decode[[]api.Listed](s.Call(Admin, "GET", "/attention?team=alpha", nil).Expect(200))
	Equal(t, "the orphans", []any{len(orphans), orphans[0].Gone}, []any{3, []string{"team"}})
	s.Call(Admin, "GET", "/attention?team=alpah", nil).Expect(404)
	s.Call(Beta, "GET", "/attention?team=alpha", nil).Expect(404)
	admin := s.SignIn(Admin)
	Contains(t, admin.Text("/attention"), "Team alpha is no longer in sutler.hcl", "3 resources", "1 open request")
	for _, path := range []string{"/attention", "/resources/dev/alpha/seat/given", "/teams/alpha/transfer?to_team=beta"} {
		expectLiveLinks(s, Admin, path)
	}
	s.Call(Admin, "POST", "/requests", s.Submission("sync", "dev/alpha/seat/given", `{}`)).Expect(409, "can only transfer")
	s.Call(Reviewer2, "POST", "/requests", s.TransferOf("dev/alpha/seat/given", "beta")).Expect(403)

	s.Call(Admin, "POST", "/resources/dev/alpha/seat/given/refresh", nil).Expect(202)
	Eventually(t, "the check ends", func() bool { return !s.Resource("dev/alpha/seat/given").Checking })
	Equal(t, "plans that the check of an orphan has made", s.Engine.Count("plan"), plans)

	s.Skip(5 * time.Minute)
	Contains(t, s.AwaitNotice(unwanted, "held").WaitingFor, "An admin can cancel")
	s.Decide(Admin, "cancel", unwanted, nil).Expect(200)

	given := s.Await(admin.Send("/resources/dev/alpha/seat/given/transfer", "to_team", "beta"), "in_review")
	Equal(t, "what else the transfer applies", s.Detail(Admin, given).NotAskedFor, nil)
	s.LandTransfer(given, Beta, "done")
	Equal(t, "who has access", s.Output("dev/beta/seat/given", "principal"), "beta-role")

	s.Skip(2 * time.Hour)
	var expiry api.Request
	Eventually(t, "the end of the lease is asked for", func() bool {
		expiry = *s.Resource("dev/alpha/seat/leased").LastOperation
		return expiry.Action == "delete"
	})
	s.Land(s.Await(expiry, "in_review"), "done")

	admin = s.SignIn(Admin)
	admin.Post("/teams/alpha/delete", url.Values{"reason": {"Closed"}, "confirm": {"beta"}}).Expect(422, "Type alpha to confirm")
	repo.Git("pull", "--quiet")
	repo.Write(floors, "floors = { beta = 2 }\n")
	repo.Push()
	outcome := Decode[api.TeamOutcome](s.Call(Admin, "POST", "/teams/alpha/requests", removeAll).Expect(200)).Resources
	Equal(t, "what is left to delete", []any{len(outcome), outcome[0].Result}, []any{1, "opened"})
	deletion := s.Await(api.Request{ID: outcome[0].Request}, "held")
	Contains(t, admin.Text("/requests/"+deletion.ID), "put the entry for alpha back into floors in "+floors)
	repo.Write(floors, "floors = { alpha = 1, beta = 2 }\n")
	repo.Push()
	s.Decide(Admin, "retry", deletion, nil).Expect(200)
	Equal(t, "the deletion", *s.Land(s.Await(deletion, "in_review"), "done").Plan, api.Plan{Destroy: 1})
	Absent(t, admin.Text("/attention"), "alpha")
}

func TestRequestsStopWhenTheirTeamsGoOrComeBackAndOtherOrphansAreExplained(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, Company)
	s.Land(s.InReview(Note, `{}`), "done")
	r := s.AskToTransfer(Alpha, Note, "beta")
	repo := s.Clone()
	repo.Replace("sutler.hcl", `team "beta" { groups = ["ml-beta"] }`, "")
	repo.Push()
	s.Skip(5 * time.Minute)
	Contains(t, s.AwaitNotice(r, "held").WaitingFor, "cannot get the resource", "Team alpha can retry or cancel")
	s.Decide(Alpha, "cancel", r, nil).Expect(200)

	const alpha, inProd = `team "alpha" { groups = ["ml-alpha"] }`, `teams = ["alpha"]`
	repo.Replace("sutler.hcl", alpha, `team "gamma" { groups = ["ml-gamma"] }`)
	repo.Replace("sutler.hcl", inProd, "")
	repo.Push()
	removal := s.Submission("forget", Note, `{}`)
	removal.Confirm = "one"
	r = s.Await(s.Submit(Admin, removal), "in_review")
	repo.Replace("sutler.hcl", `team "gamma"`, alpha+"\n"+`team "gamma"`)
	repo.Push()
	s.Skip(5 * time.Minute)
	Contains(t, s.AwaitNotice(r, "held").WaitingFor, "Team alpha exists again")
	s.Decide(Alpha, "cancel", r, nil).Expect(200)

	repo.Replace("sutler.hcl", `environment "dev" {}`, "")
	repo.Push()
	s.Call(Alpha, "GET", "/attention", nil).Expect(200, `"gone":["environment"]`, "until they put that environment back")
	Absent(t, s.SignIn(Alpha).Page("/resources/"+Note).Expect(200).Body, `id="delete"`, `id="transfer"`, `id="change"`, `id="forget"`)
}
