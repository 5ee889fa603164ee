package doctor_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/checkup"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// repoEdit replaces the first old in a file, or adds to the top of that file if old is "".
type repoEdit struct{ file, old, replacement string }

// expectFindings checks a repo with those edits. want has a part of each warning or fault, in order.
func expectFindings(t *testing.T, files scaffold.Files, edits []repoEdit, want []string) {
	t.Helper()
	for _, edit := range edits {
		if !strings.Contains(string(files[edit.file]), edit.old) {
			t.Fatalf("%s lacks %s", edit.file, edit.old)
		}
		files[edit.file] = []byte(strings.Replace(string(files[edit.file]), edit.old, edit.replacement, 1))
	}
	repo := fstest.MapFS{}
	for name, content := range files {
		if !strings.HasPrefix(name, "policies/") {
			repo[name] = &fstest.MapFile{Data: content}
		}
	}
	var report doctor.Report
	report.Files(t.Context(), repo)
	labels := map[checkup.Level]string{checkup.Warning: "warn ", checkup.Fault: "FAIL "}
	var got []string
	for _, finding := range report.Findings {
		if finding.Level != checkup.OK {
			got = append(got, labels[finding.Level]+finding.Text)
		}
	}
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestCheckFindsWhatIsWrongWithTheTeamsOfARepo(t *testing.T) {
	const settings, betaInProd = "sutler.hcl", `team_principals = ["arn:aws:iam::000000000000:role/ml-beta-prod"]`
	for name, c := range map[string]struct {
		edits []repoEdit
		want  []string
	}{
		"a new repo": {},
		"a misspelt variable": {
			[]repoEdit{{settings, betaInProd, `team_principles = ["x"]`}},
			[]string{
				"FAIL sutler.hcl sets team_principles for team beta, but no kind's module declares",
				`warn In prod, for team beta: The form refuses a request with the default values: "Your team has no storage identity`,
			},
		},
		"a variable like none that a module has": {
			[]repoEdit{{settings, betaInProd, "\n" + betaInProd + "\ncost_center = 7\n"}},
			[]string{"warn sutler.hcl sets cost_center for team beta"},
		},
		"a value of the wrong type": {
			[]repoEdit{{settings, betaInProd, `team_principals = "x"`}},
			[]string{`FAIL In prod, for team beta: sutler.hcl: team "beta": the value of team_principals does not fit`},
		},
		"an entry in both places": {
			[]repoEdit{{"environments/dev/quota.tfvars", "", `team_groups = { beta = ["b"] }` + "\n"}},
			[]string{"warn In dev, for team beta: The value of team_groups in the team's block is not used"},
		},
		"a name that changes with the team": {
			[]repoEdit{{"modules/dns-record/locals.tf", "coalesce(var.original_team, var.team)", "var.team"}},
			[]string{`warn Its resources cannot be transferred to another team, because the unique name "DNS name"`},
		},
		"a team that was removed": {
			[]repoEdit{{"environments/dev/gamma/bucket/data.tfvars", "", "versioning = true\n"}},
			[]string{`warn sutler.hcl does not have team "gamma", which still has 1 resource: dev/gamma/bucket/data.`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			company := scaffold.Example()
			company.ValuesInMaps = false
			files, err := scaffold.For(company)
			if err != nil {
				t.Fatal(err)
			}
			expectFindings(t, files, c.edits, c.want)
		})
	}
}

func TestCheckSaysNothingOfTransfersWhereThereIsOneTeam(t *testing.T) {
	files, err := scaffold.For(scaffold.Company{
		Reviewers: []string{"r"}, Admins: []string{"a"}, Teams: []scaffold.Team{{Name: "only", Groups: []string{"g"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	expectFindings(t, files, []repoEdit{{"modules/dns-record/locals.tf", "coalesce(var.original_team, var.team)", "var.team"}}, nil)
}

func TestCheckFindsTheEntriesOfASharedMapThatNameATeamWhichIsGone(t *testing.T) {
	files := scaffold.Files{
		"sutler.hcl": []byte(`
team "alpha" {}
environment "dev" {}
kind "store" {
  shared "dev" {
    root     = "stack"
    file     = "dev.tfvars"
    variable = "stores"
  }
}`),
		"stack/main.tf": []byte(`
terraform {
  backend "http" {}
}
variable "stores" { type = map(object({ team = optional(string) })) }
resource "terraform_data" "store" { for_each = var.stores }`),
		"stack/dev.tfvars": []byte("stores = {\n  a = { team = \"Alpha\" }\n  b = { team = \"gone\" }\n  c = {}\n}\n"),
	}
	expectFindings(t, files, nil, []string{`warn sutler.hcl does not have team gone, which these entries in stack/dev.tfvars name: "b".`})
}
