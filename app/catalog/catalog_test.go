package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

func TestSettingsThatHaveNoEffectAreReportedAndDoNotStopTheRest(t *testing.T) {
	c, err := catalog.Load(catalogtest.Repo(t, "sutler.hcl", `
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
		c, err := catalog.Load(catalogtest.Repo(t, "modules/other/"+tt.file, tt.content))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Kind("other").Broken); !strings.Contains(got, tt.want) || c.Kind("bucket").Broken != nil {
			t.Errorf("%s gives %s, want %q", tt.content, got, tt.want)
		}
	}
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	clean, windows := catalogtest.Repo(t), fstest.MapFS{}
	for name, file := range clean {
		windows[name] = &fstest.MapFile{Data: []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))}
	}
	answers := forms.Typed{"records": "192.0.2.1, 192.0.2.2", "ttl": "1"}
	got, want := catalogtest.FormOf(t, windows, "dev/alpha/dns/a").Check(nil, answers), catalogtest.FormOf(t, clean, "dev/alpha/dns/a").Check(nil, answers)
	if !cmp.Equal(got.Problems, want.Problems) || !cmp.Equal(got.Names, want.Names) || !got.Values["records"].RawEquals(want.Values["records"]) {
		t.Errorf("got %v, want %v", got, want)
	}
}
