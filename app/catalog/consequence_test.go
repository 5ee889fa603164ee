package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestConsequencesFollowTheValuesAndLeaveOutWhatIsFaulty(t *testing.T) {
	form := formOf(t, repo(t), "dev/alpha/bucket/a")
	for days, want := range map[string]string{
		"":        "{Objects are kept until someone deletes them. false}",
		"1":       "{Objects are deleted 1 day after their upload. That includes any that are in the bucket already. true}",
		"90 days": "{Objects are deleted 90 days after their upload. That includes any that are in the bucket already. true}",
		"9000":    "",
		"soon":    "",
	} {
		got := ""
		for _, c := range form.Check(nil, catalog.Typed{"lifecycle_days": days}).Consequences {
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
	fsys := repo(t, "environments/dev/other.tfvars", `password = "hunter2"`, "modules/other/form.hcl", `
consequence { text = "It is ${var.password}." }
consequence { text = "It lasts ${local.hot_limit} days." }`)
	if got := fmt.Sprint(formOf(t, fsys, "dev/alpha/other/a").Consequences(nil)); got != "[{It lasts 14 days. false}]" {
		t.Errorf("got %s", got)
	}
}

func TestAConsequenceThatCouldNeverBeShownBreaksItsKind(t *testing.T) {
	for _, text := range []string{"var.lable", "local.month", "data.thing.id", `sha1(var.label)`, "value"} {
		c, err := catalog.Load(repo(t, "modules/other/form.hcl", "consequence { text = "+text+" }"))
		if err != nil || !strings.Contains(fmt.Sprint(c.Kind("other").Broken), "modules/other/form.hcl:1") {
			t.Errorf("%s gives %v, %v", text, err, c.Kind("other").Broken)
		}
	}
}

func TestOtherCodeIsPointedAtAStateWithoutItsCredentials(t *testing.T) {
	for backend, want := range map[string]string{
		"backend \"s3\" {\nbucket = \"b\"\nkey = root\nsecret_key = \"s\"\nprofile = \"p\"\n}": `s3 { bucket = "b" key = "r" }`,
		"backend \"pg\" {\nconn_str = \"postgres://u:s@h\"\nschema_name = root\n}":             "",
	} {
		got, config, err := catalog.RemoteState(repo(t, "environments/dev/backend.hcl", backend), "dev", "r")
		if got != "" {
			got = strings.Join(strings.Fields(got+" "+tfvars.Literal(config)), " ")
		}
		if err != nil || got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}
