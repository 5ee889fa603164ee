package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAFaultInTheSettingsIsNamed(t *testing.T) {
	for src, want := range map[string]string{
		`tema "a" {}`:                            `Did you mean "team"`,
		`team "Alpha Team" {}`:                   "lower-case letters",
		"team \"a\" {}\nteam \"a\" {}":           "declared twice",
		`environment "dev" { approvals = 0 }`:    "1 or more",
		`environment "dev" { apply = "never" }`:  `"auto" or "manual"`,
		`kind "a" {}`:                            "needs a module",
		`kind "a" { module = "../elsewhere" }`:   "inside the repo",
		`kind "a" { module = "/etc/terraform" }`: "inside the repo",

		`reviewers { environments = ["prdo"] }`:               `reviewers: there is no environment "prdo"`,
		`reviewers { kinds = [] }`:                            "leave it out to mean all",
		`environment "dev" { teams = ["a"] }`:                 `environment "dev": there is no team "a"`,
		`admins { members = ["kim"] }`:                        "one email address",
		`admins { members = ["@example.com"] }`:               "one email address",
		`team "a" { members = ["*@example.com"] }`:            "one email address",
		`auditors { groups = [" "] }`:                         "is blank",
		"environment \"a\" {\nsign_in {}\n}":                  "needs max_age or acr",
		"environment \"a\" {\nsign_in { max_age = 15 }\n}":    "a minute or more",
		"environment \"a\" {\nsign_in { acr = [\"a b\"] }\n}": "one word",

		`forge_accounts = { kim = "kim" }`:                                        "one email address",
		`forge_accounts = { kim = "a@example.com", "@Kim" = "b@example.com" }`:    "two people",
		"environment \"a\" {\nforge_reviews = true\nsign_in { acr = [\"a\"] }\n}": "cannot meet sign_in",
	} {
		if _, err := catalog.Load(repo(t, "sutler.hcl", src)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", src, err, want)
		}
	}
}

func TestSettingsThatHaveNoEffectAreReportedAndDoNotStopTheRest(t *testing.T) {
	c, err := catalog.Load(repo(t, "sutler.hcl", `
forge_accounts = { "forge-login" = "reviewer@example.com" }
environment "dev" {
  apply = "Manual"
  capacity "gpus" {
    kind  = "quota"
    field = "gpus"
    total = 16
  }
}
kind "bucket" { module = "./modules/s3-bucket/" }
kind "legacy" {
  shared "dev" {
    root     = "environments/dev"
    file     = "dev.tfvars"
    variable = "buckets"
    applier  = "external"
  }
}`))
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Notices) != 1 || c.Kind("legacy").Fault("dev") == nil || len(c.ExternalRoots()) != 1 || c.Kind("bucket").Broken != nil || !c.Environment("dev").Rules.ManualApply {
		t.Errorf("loaded as %+v", c)
	}
}

func TestABrokenModuleTakesOnlyItsKindOffOffer(t *testing.T) {
	for _, tt := range []struct{ file, content, want string }{
		{"broken.tf", "variable {", "broken.tf:1"},
		{"bad.tf", "variable \"x\" {\ntype = number\ndefault = \"a\"\n}", `the default of variable "x"`},
		{"form.hcl", `platform = ["lable"]`, `no variable "lable"`},
		{"form.hcl", `hidden_outputs = ["x"]`, `no output "x"`},
		{"form.hcl", `unique "thing" {}`, "name"},
		{"form.hcl", `field "label" { tidy = sha1(value) }`, "function that Sutler does not have"},
		{"form.hcl", `field "rule.teir" {}`, `no variable "rule.teir"`},
		{"form.hcl", `field "rule.tier" { fixed = true }`, "are for a whole variable"},
		{"form.hcl", `field "label" { when = var.flagg }`, "may use only the module's var.*"},
		{"form.hcl", "field \"big\" {\nlimit \"prdo\" { max = 1 }\n}", "no such environment"},
		{"form.hcl", "field \"label\" {\nlimit \"dev\" { max = 1 }\n}", "min and max are for"},
		{"form.hcl", `preset "a" { values = { rule = { a = { dais = 1 } } } }`, `no attribute "dais"`},
		{"form.hcl", `preset "a" { values = { password = "x" } }`, `no field "password"`},
		{"USAGE.md.tmpl", "{{ .Outputs", "USAGE.md.tmpl:1"},
	} {
		c, err := catalog.Load(repo(t, "modules/other/"+tt.file, tt.content))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Kind("other").Broken); !strings.Contains(got, tt.want) || c.Kind("bucket").Broken != nil {
			t.Errorf("%s gives %s, want %q", tt.content, got, tt.want)
		}
	}
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	clean, windows := repo(t), fstest.MapFS{}
	for name, file := range clean {
		windows[name] = &fstest.MapFile{Data: []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))}
	}
	answers := catalog.Typed{"records": "192.0.2.1, 192.0.2.2", "ttl": "1"}
	got, want := formOf(t, windows, "dev/alpha/dns/a").Check(nil, answers), formOf(t, clean, "dev/alpha/dns/a").Check(nil, answers)
	if !cmp.Equal(got.Problems, want.Problems) || !cmp.Equal(got.Names, want.Names) || !got.Values["records"].RawEquals(want.Values["records"]) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABackendMustGiveEachRootALockedStateOfItsOwn(t *testing.T) {
	for src, want := range map[string]string{
		"backend \"s3\" {\n key = \"sutler/${root}\"\n use_lockfile = true\n}": `key          = "sutler/dev/alpha/dns/a"`,
		`backend "pg" { schema_name = replace(root, "/", "_") }`:               `schema_name = "dev_alpha_dns_a"`,
		"backend \"s3\" {\n key = \"one\"\n use_lockfile = true\n}":            "would share one state",
		`backend "s3" { key = root }`:                                          "would not be locked",
		`backend "local" { path = root }`:                                      "would lose the state",
		`bucket = "state"`:                                                     "backend.hcl:1",
		``:                                                                     "backend",
	} {
		block, err := catalog.Backend(repo(t, "environments/dev/backend.hcl", src), "dev", request.RootID("dev/alpha/dns/a"))
		if got := fmt.Sprint(block, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %q", src, got, want)
		}
	}
}
