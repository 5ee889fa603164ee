package sharedroot_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
)

func TestAnExternalAppliersSettings(t *testing.T) {
	for settings, want := range map[string]string{
		``:                           "{false false    1h0m0s}",
		`order = "Merge-then-Apply"`: "{true false    1h0m0s}",
		`deadline = "90 min"`:        "1h30m0s",
		`account = "@Atlantis"`:      " atlantis ",
		`order = "merge"`:            `must be "apply_then_merge" or`,
		`deadline = "5"`:             "with its unit",
		`apply_status = "ci"`:        "name the account",
		`account = "a";apply_status = "atlantis/apply"`:      "even for no project",
		`account = "a";apply_status = "x";plan_status = "x"`: "must differ",
	} {
		c, err := catalog.Load(fstest.MapFS{"sutler.hcl": {Data: []byte(strings.ReplaceAll(`reviewers { groups = ["p"] };team "a" { groups = ["a"] };environment "dev" {};kind "k" {;shared "dev" {;`+
			`root = "r";file = "f.tfvars";variable = "v";applier = "external";external {;`+settings+`;};};}`, ";", "\n"))}})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(*c.SharedMaps()[0].Applier)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", settings, got, want)
		}
	}
}
