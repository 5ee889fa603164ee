package doctor_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func TestCheckFindsARequirementThatNobodyCouldMeet(t *testing.T) {
	t.Parallel()
	const (
		platform = `reviewers { groups = ["platform"] }`
		onlyA    = `members = ["a@example.com"]`
	)
	block := func(name string, lines ...string) string {
		return "require \"" + name + "\" {\n" + strings.Join(lines, "\n") + "\n}\n"
	}
	for name, tt := range map[string]struct{ top, dev, want string }{
		"no reviewers, and none of the new blocks": {"", "", "ok platform repo"},
		"a group":         {platform, block("x", `groups = ["x"]`, "count = 5"), "ok requirements In dev: sutler.hcl names enough people"},
		"no leads":        {platform, block("x", "team_leads = true"), `FAIL requirements In dev: require "x" asks the team's leads, and there are none in team beta.`},
		"too few leads":   {platform, block("x", "team_leads = true", `teams = ["alpha"]`, "count = 2"), "FAIL requirements In dev: require \"x\" needs 2 approvals, and there are fewer leads"},
		"a single lead":   {platform, block("x", "team_leads = true", `teams = ["alpha"]`), `warn requirements In dev: require "x" needs every lead of team alpha.`},
		"a repeated name": {platform, block("x", `members = ["a@example.com", "A@example.com"]`, "count = 2"), "FAIL requirements In dev: require \"x\" needs 2 approvals, and names only 1 person."},
		"one for two": {
			platform, block("x", onlyA) + block("other", `members = ["b@example.com"]`) + block("y", onlyA),
			`FAIL requirements In dev: The requirements "x" and "y" name too few different people`,
		},
		"the only reviewer": {"reviewers { " + onlyA + " }", block("x", onlyA), `FAIL requirements In dev: The requirements "x" and "approvals" name`},
		"never together":    {platform, block("x", onlyA, `actions = ["create"]`) + block("y", onlyA, `actions = ["delete"]`), "ok requirements"},
		"perhaps together":  {platform, block("x", onlyA, "when = var.gpus > 8") + block("y", onlyA), `warn requirements In dev: The requirements "x" and "y"`},
		"a misspelt value":  {platform, block("x", onlyA, "when = var.gpu > 8"), "FAIL requirements In dev: The condition of require \"x\" reads gpu,"},
		"no match":          {platform, "teams = [\"alpha\"]\n" + block("x", onlyA, `teams = ["beta"]`), `warn requirements In dev: require "x" matches no request`},
		"a team is left out": {
			"reviewers {\ngroups = [\"platform\"]\nteams = [\"alpha\"]\n}", "", "FAIL requirements In dev: No reviewers block covers team beta for note",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			report := doctor.Report{Out: &out}
			report.Files(t.Context(), fstest.MapFS{
				"modules/note/main.tf": {Data: []byte(`variable "gpus" { default = 0 }`)},
				"sutler.hcl": {Data: []byte(tt.top + `
					team "alpha" {
					  groups = ["ml-alpha"]
					  leads { members = ["lead@example.com"] }
					}
					team "beta" { groups = ["ml-beta"] }
					kind "note" { module = "modules/note" }
					environment "dev" {
					` + tt.dev + "\n}")},
			})
			said := strings.Join(strings.Fields(out.String()), " ")
			if !strings.Contains(said, tt.want) || strings.Count(said, "FAIL") != strings.Count(tt.want, "FAIL") {
				t.Errorf("want %q, and no other fault, in:\n%s", tt.want, &out)
			}
		})
	}
}

func TestCheckFindsASharedMapWhoseReviewersAreAllLimitedByTeam(t *testing.T) {
	work := testrepo.Clone(t, testrepo.New(t, testrepo.Existing(t)))
	work.Replace("sutler.hcl", `reviewers { groups = ["platform"] }`, "reviewers {\ngroups = [\"platform\"]\nteams = [\"alpha\", \"beta\"]\n}")
	expectFault(t, work.Dir, "Every reviewer of store is limited to some teams")
}

func TestDoctorCountsTheApproversWhoHaveSignedIn(t *testing.T) {
	company := oidctest.Company{Product: "keycloak"}
	visits := func(groups ...string) (list []signInVisit) {
		for _, each := range groups {
			list = append(list, signInVisit{who: strings.ReplaceAll(each, " ", "-"), user: inGroups(strings.Fields(each)...)})
		}
		return list
	}
	checkSignIns(t, `
		reviewers {
		  groups = ["platform"]
		  teams  = ["alpha"]
		}
		reviewers {
		  groups = ["beta-platform"]
		  teams  = ["beta"]
		}
		team "alpha" {
		  groups = ["ml-alpha"]
		  leads { groups = ["alpha-leads"] }
		}
		team "beta" {
		  groups = ["ml-beta"]
		  leads { groups = ["beta-leads"] }
		}
		environment "dev" {
		  require "lead" { team_leads = true }
		  require "network" { groups = ["network"] }
		}`, map[string]signInCase{
		"none of them": {company: company, visits: visits("ml-alpha", "platform"), want: []string{
			`FAIL requirements In dev, require "lead" needs 1 approval from the leads of team alpha, and nobody`,
			`FAIL requirements In dev, require "network" needs 1 approval, and nobody`,
			"FAIL approvals A request for note of team beta in dev needs 1 approval, and nobody",
			`"alpha-leads", "beta-leads"`,
		}},
		"one person for two": {company: company, visits: visits("ml-alpha", "alpha-leads", "platform network", "beta-platform"), want: []string{
			`ok requirements In dev, require "network"`, `to meet the requirements "network" and "approvals" together`,
			"ok approvals A request in dev needs 1 approval",
		}},
	})
}
