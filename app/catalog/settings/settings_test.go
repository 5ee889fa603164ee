package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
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
		if _, err := catalog.Load(catalogtest.Repo(t, "sutler.hcl", src)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %q", src, err, want)
		}
	}
}

func TestAGuardrailThatWouldHoldNobodyIsRefused(t *testing.T) {
	for block, want := range map[string]string{
		`capacity "a" {;kind = "quota";field = "gpu";total = 1;}`:                `field is "gpu"`,
		`capacity "a" {;kind = "quota";field = "gpus";}`:                         "needs total",
		`capacity "a" {;kind = "quota";field = "gpus";teams = { alfa = 1 };}`:    "alfa",
		`capacity "a" {;kind = "quota";field = "gpus";totals = { a100 = 1 };}`:   "go together",
		`capacity "a" {;kind = "quota";field = "memory";total = 1;unit = "GB";}`: `unit is "GB"`,
		`auto_approve "a" {;kind = "quota";actions = ["delete"];}`:               `not "delete"`,
		`auto_approve "a" {;kind = "quota";bound "gpu" { max = 1 };}`:            `no variable "gpu"`,
		`auto_approve "a" {;kind = "quota";bound "gpus" {};}`:                    "needs min, max",
		`auto_approve "a" {;kind = "quota";bound "memory" { max = 1 };}`:         "use a condition",
		`auto_approve "lease-expiry" { kind = "quota" }`:                         "another name",
		`price "quota" {;monthly = 1;when = var.gpu_type == "a";}`:               "may use only",
	} {
		if _, _, err := catalogtest.Guarded(t, "quota", strings.ReplaceAll(block, ";", "\n")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", block, err, want)
		}
	}
}
