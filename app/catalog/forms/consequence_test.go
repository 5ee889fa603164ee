package forms_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

func TestConsequencesFollowTheValuesAndLeaveOutWhatIsFaulty(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/bucket/a")
	for days, want := range map[string]string{
		"":        "{Objects are kept until someone deletes them. false}",
		"1":       "{Objects are deleted 1 day after their upload. That includes any that are in the bucket already. true}",
		"90 days": "{Objects are deleted 90 days after their upload. That includes any that are in the bucket already. true}",
		"9000":    "",
		"soon":    "",
	} {
		got := ""
		for _, c := range form.Check(nil, forms.Typed{"lifecycle_days": days}).Consequences {
			if strings.HasPrefix(c.Text, "Objects") {
				got += fmt.Sprint(c)
			}
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", days, got, want)
		}
	}
}

func TestAConsequenceNeverShowsASecret(t *testing.T) {
	fsys := catalogtest.Repo(t, "environments/dev/other.tfvars", `password = "hunter2"`, "modules/other/form.hcl", `
consequence { text = "It is ${var.password}." }
consequence { text = "It lasts ${local.hot_limit} days." }`)
	if got := fmt.Sprint(catalogtest.FormOf(t, fsys, "dev/alpha/other/a").Consequences(nil)); got != "[{It lasts 14 days. false}]" {
		t.Errorf("got %s", got)
	}
}

func TestAConsequenceThatCouldNeverBeShownBreaksItsKind(t *testing.T) {
	for _, text := range []string{"var.lable", "local.month", "data.thing.id", `sha1(var.label)`, "value"} {
		c, err := catalog.Load(catalogtest.Repo(t, "modules/other/form.hcl", "consequence { text = "+text+" }"))
		if err != nil || !strings.Contains(fmt.Sprint(c.Kind("other").Broken), "modules/other/form.hcl:1") {
			t.Errorf("%s gives %v, %v", text, err, c.Kind("other").Broken)
		}
	}
}
