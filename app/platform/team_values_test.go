package platform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/platform"
)

const teamModule = `
variable "team" {}
variable "roles" {
  type    = map(list(string))
  default = {}
}
variable "tags" {
  type    = map(string)
  default = {}
}
variable "owners" {
  type    = map(object({ links = optional(map(string)) }))
  default = {}
}
variable "limit" {
  type    = number
  default = 1
}
variable "text" { default = "" }
variable "token" {
  default   = ""
  sensitive = true
}
`

// withTeams reads a repo with those team blocks, and with those platform values in dev.
func withTeams(teams, platformValues string) *platform.Snapshot {
	return platform.Read(fstest.MapFS{
		"sutler.hcl": {Data: []byte(teams + `
environment "dev" {}
environment "prod" {
  target "eu" { default = true }
  target "us" {}
}
kind "note" { module = "m" }`)},
		"m/main.tf":                    {Data: []byte(teamModule)},
		"environments/dev/note.tfvars": {Data: []byte(platformValues)},
	})
}

func teamBlock(name string, lines ...string) string {
	return fmt.Sprintf("team %q {\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func rootOf(snap *platform.Snapshot, resource request.Resource) (*platform.Root, error) {
	if snap.Broken != nil {
		return nil, snap.Broken
	}
	return snap.Root(resource.ID, resource.Slot, "root")
}

// serverFile is the last var file of a resource on one line, or why there is none.
func serverFile(snap *platform.Snapshot, resource request.Resource) string {
	root, err := rootOf(snap, resource)
	if err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(string(root.Files[root.VarFiles[len(root.VarFiles)-1]].Content)), " ")
}

func TestATeamsValuesReachTheModuleAsItsVariablesAreTyped(t *testing.T) {
	const team = ` team = "alpha"`
	for _, c := range []struct{ name, block, platform, want string }{
		{"no values", `groups = ["sso"]`, ``, team[1:]},
		{"another module's variable", `values { other = 1 }`, ``, team[1:]},
		{"a plain variable, over the platform's value", `values { limit = 5 }`, `limit = 9`, `limit = 5` + team},
		{"a plain map", `values { tags = { cost = "7" } }`, `tags = { a = "b" }`, `tags = { cost = "7" }` + team},
		{"a map by team", `values { roles = ["r"] }`, ``, `roles = { alpha = ["r"] }` + team},
		{"beside the platform's entries", `values { roles = [] }`, `roles = { beta = ["b"] }`, `roles = { alpha = [] beta = ["b"] }` + team},
		{"under the platform's entry", `values { roles = ["r"] }`, `roles = { alpha = ["p"] }`, team[1:]},
		{"an entry that converts to the map", `values { owners = { links = { a = "b" } } }`, ``,
			`owners = { alpha = { links = { a = "b" } } }` + team},
		{"text that stays text", `values { text = "$${var.x}\nb" }`, ``, team[1:] + ` text = "$${var.x}\nb"`},
	} {
		if got := serverFile(withTeams(teamBlock("alpha", c.block), c.platform), storedResource("dev/alpha/note/a", "")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTheNarrowestPlaceGivesATeamsValue(t *testing.T) {
	snap := withTeams(teamBlock("alpha",
		`values_in " Prod / US " { limit = 3 }`, `values_in "prod" { limit = 2 }`, `values { limit = 1 }`, `values_in "prod/eu" { text = "eu" }`,
	), "")
	for want, resource := range map[string]request.Resource{
		`limit = 1 team = "alpha"`:             storedResource("dev/alpha/note/a", ""),
		`limit = 2 team = "alpha" text = "eu"`: storedResource("prod/alpha/note/before-targets", ""),
		`limit = 3 team = "alpha"`:             storedResource("prod/alpha/note/a", "us"),
	} {
		if got := serverFile(snap, resource); got != want {
			t.Errorf("%s: got %s, want %s", resource.ID, got, want)
		}
	}
}

func TestABadValueOfATeamIsNamed(t *testing.T) {
	for block, want := range map[string]string{
		`values { limit = "many" }`:                  `team "alpha": the value of limit does not fit that variable in m`,
		`values { roles = "r" }`:                     `As the team's entry in it`,
		`values { token = "t" }`:                     `belongs in the server's credentials`,
		`values { team = "beta" }`:                   `team is set by Sutler`,
		`values { limit = var.x }`:                   `Variables not allowed`,
		`values_in "prd" {}`:                         `team "alpha": values_in "prd": there is no environment "prd"`,
		`values_in "prod/asia" {}`:                   `environment "prod" has no target "asia"`,
		`values_in "prod/" {}`:                       `has no target ""`,
		"values_in \"dev\" {}\nvalues_in \"DEV\" {}": `declared twice`,
	} {
		if got := serverFile(withTeams(teamBlock("alpha", block), ""), storedResource("dev/alpha/note/a", "")); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", block, got, want)
		}
	}
}

func TestNoFormAsksForATeamsValueOrForAMapByTeam(t *testing.T) {
	snap := withTeams(teamBlock("alpha", "values {", `roles = ["r"]`, `limit = 5`, "}")+teamBlock("beta"), "")
	for team, want := range map[string][]string{"alpha": {"limit", "roles"}, "beta": {"roles"}} {
		root, err := rootOf(snap, storedResource("dev/"+team+"/note/a", ""))
		if err != nil {
			t.Fatal(err)
		}
		var refused []string
		for _, problem := range root.Form.Check(nil, forms.Typed{"limit": "2", "roles": ""}).Problems {
			refused = append(refused, problem.Field)
		}
		slices.Sort(refused)
		if !slices.Equal(refused, want) {
			t.Errorf("%s may not set %q, want %q", team, refused, want)
		}
	}
}

func TestATeamsValuesAreInputsOfItsOwnResourcesOnly(t *testing.T) {
	ring, err := keys.New(make([]byte, keys.Size))
	if err != nil {
		t.Fatal(err)
	}
	resources := []request.Resource{storedResource("dev/alpha/note/a", ""), storedResource("dev/beta/note/b", "")}
	for i := range resources {
		resources[i].Root = request.RootID(resources[i].ID.String())
	}
	alpha, beta := teamBlock("alpha", `values { roles = ["a"] }`), teamBlock("beta", `values { roles = ["b"] }`)
	before := withTeams(alpha+beta, "")
	for teams, want := range map[string]string{
		alpha + beta + teamBlock("gamma", "values {", `roles = ["g"]`, `limit = 2`, "}"): "",
		alpha + teamBlock("beta", `values_in "dev" { roles = [ "b" ] } # the same`):      "",
		alpha + teamBlock("beta", `values { roles = ["c"] }`):                            "dev/beta/note/b",
	} {
		got := ""
		for _, resource := range before.Affected(ring, withTeams(teams, ""), []string{"sutler.hcl"}, resources) {
			got += resource.ID.String()
		}
		if got != want {
			t.Errorf("got %q, want %q, with:\n%s", got, want, teams)
		}
	}

	was, _ := rootOf(before, resources[1])
	is, _ := rootOf(withTeams(alpha+teamBlock("beta"), ""), resources[1])
	if got := is.ChangedSince(was); !slices.Equal(got, []string{"sutler.hcl"}) {
		t.Errorf("the changed files are %q", got)
	}

	// A transferred resource keeps its root, so one commit can be asked about that root under both teams.
	transferred := resources[0]
	transferred.ID.Team = "beta"
	_, asAlpha := before.Lag(ring, resources[0])
	if _, asBeta := before.Lag(ring, transferred); asAlpha == asBeta {
		t.Error("a transferred resource has the inputs of its earlier team")
	}
}

func TestThePlainCommandsWriteATeamsValues(t *testing.T) {
	root, err := rootOf(withTeams(teamBlock("alpha", `values { limit = 5 }`), `team = "alpha"`), storedResource("dev/alpha/note/a", ""))
	if err != nil {
		t.Fatal(err)
	}
	commands := root.PlainCommands("tofu")
	if !strings.Contains(commands, "limit = 5\n") || !strings.HasSuffix(commands, " -var-file=sutler.tfvars\n") {
		t.Errorf("the commands are:\n%s", commands)
	}
}
