package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// parseWithTargets reads settings whose prod has those blocks. A semicolon stands for a line end.
func parseWithTargets(prod, more string) (*settings.Settings, error) {
	src := `team "alpha" {};team "beta" {};environment "dev" {};environment "prod" {;` + prod + `;};environment "test" {};` +
		`kind "bucket" { module = "b" };kind "quota" { module = "q" };` + more
	parsed, _, err := settings.Parse([]byte(strings.ReplaceAll(src, ";", "\n")))
	return parsed, err
}

func sharedIn(kind, target string) string {
	return fmt.Sprintf(`kind %q {;shared "prod" {;root = "r";file = "f.tfvars";variable = %[1]q;target = %q;};};`, kind, target)
}

func TestAFaultInATargetOrInTheOrderOfPromotionIsNamed(t *testing.T) {
	for _, tt := range []struct{ prod, more, want string }{
		{`target "EU West" {}`, "", "lower-case letters"},
		{`target "eu" {};target "eu" {}`, "", `target "eu": it is declared twice`},
		{`target "eu" { teams = ["alfa"] }`, "", `target "eu": there is no team "alfa"`},
		{`target "eu" { kinds = ["buckit"] }`, "", `there is no kind "buckit"`},
		{`target "eu" { default = true };target "us" {;default = true;kinds = ["quota"];}`, "", `"eu" and "us" both set default`},
		{`target "eu" { earlier_resources = true };target "us" { earlier_resources = true }`, "", "both set earlier_resources"},
		{`target "eu" { earlier_kinds = ["buckit"] }`, "", `there is no kind "buckit"`},
		{`target "eu" { earlier_kinds = ["quota"] };target "us" { earlier_kinds = ["Quota"] }`, "", `both have "quota" in earlier_kinds`},
		{`target "eu" {}`, sharedIn("host", "us"), `names target "us", which this environment does not have`},
		{`target "eu" { kinds = ["quota"] }`, sharedIn("host", "eu"), "add the kind to that target's kinds"},
		{`target "eu" {};target "us" {}`, sharedIn("host", "eu") + sharedIn("zone", "us"), "the same target"},
		{"", `promotion_order = ["dev", "prdo"]`, `promotion_order: there is no environment "prdo"`},
		{"", `promotion_order = ["dev", "prod", "Dev"]`, `names "dev" twice`},
		{"", `promotion_order = ["dev"]`, "two environments or more"},
	} {
		if _, err := parseWithTargets(tt.prod, tt.more); !strings.Contains(fmt.Sprint(err), tt.want) {
			t.Errorf("%s %s gives %v, want %s", tt.prod, tt.more, err, tt.want)
		}
	}
}

func TestAResourceIsInItsOwnTargetOrElseWhereTheSettingsSay(t *testing.T) {
	const perKind = `target "eu" {;default = true;kinds = ["Bucket"];};target "us" {;default = true;kinds = ["quota"];}`
	for _, tt := range []struct{ prod, more, kind, stored, want string }{
		{"", "", "bucket", "", ""},
		{`target "eu" {};target "us" {}`, "", "bucket", "", ""},
		{perKind, "", "bucket", "", "eu"},
		{perKind, "", "quota", "", "us"},
		{perKind, "", "quota", "eu", "eu"},
		{`target "eu" { earlier_resources = true };target "us" { default = true }`, "", "bucket", "", "eu"},
		{`target "eu" { default = true };target "us" {}`, sharedIn("host", " US "), "host", "", "us"},
		{`target "eu" { default = true };target "us" {}`, sharedIn("host", ""), "host", "", "eu"},
	} {
		parsed, err := parseWithTargets(tt.prod, tt.more)
		if err != nil {
			t.Fatal(err)
		}
		if got := parsed.TargetName(request.ResourceID{Environment: "prod", Kind: tt.kind}, tt.stored); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestATargetThatIsClosedOrGoneKeepsATeamOut(t *testing.T) {
	parsed, err := parseWithTargets(`target "eu" {;default = true;teams = ["alpha"];};target "us" {}`, "")
	if err != nil {
		t.Fatal(err)
	}
	id := request.ResourceID{Environment: "prod", Team: "beta", Kind: "bucket"}
	for stored, want := range map[string]string{"us": "", "eu": "not open to team beta", "": "not open to team beta", "asia": "no longer has"} {
		if got := parsed.WhyNotInTarget(id, stored); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("in %q: got %q, want %q", stored, got, want)
		}
	}
}

func TestPromotionFollowsTheDeclaredOrderOrElseTheBlocks(t *testing.T) {
	for setting, want := range map[string]string{
		"": "[prod test] [test] []",
		`promotion_order = ["dev", " Test", "prod"]`: "[test prod] [] [prod]",
		`promotion_order = ["test", "prod"]`:         "[] [] [prod]",
	} {
		parsed, err := parseWithTargets("", setting)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(parsed.EnvironmentsAfter("dev"), parsed.EnvironmentsAfter("prod"), parsed.EnvironmentsAfter("test")); got != want {
			t.Errorf("with %q, after dev, prod and test come %s, want %s", setting, got, want)
		}
	}
}
