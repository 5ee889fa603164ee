package forms_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/plan"
)

func TestWhatIsSetOnOneSideOnlyIsKeptToo(t *testing.T) {
	form := catalogtest.FormOfModule(t, recordModule+"\nvariable \"days\" {\ntype = number\ndefault = null\n}", "")
	for name, tt := range map[string]struct {
		values string
		attrs  []plan.Attribute
		want   string
	}{
		"an address added": {"", []plan.Attribute{{Path: "addresses[2]", Before: `"z"`}}, `records = ["x", "y", "z"]`},
		"an address added at the front": {"", []plan.Attribute{
			{Path: "addresses[0]", Before: `"w"`, After: `"x"`},
			{Path: "addresses[1]", Before: `"x"`, After: `"y"`},
			{Path: "addresses[2]", Before: `"y"`},
		}, `records = ["w", "x", "y"]`},
		"the first address removed": {"", []plan.Attribute{
			{Path: "addresses[0]", Before: `"y"`, After: `"x"`}, {Path: "addresses[1]", After: `"y"`},
		}, `records = ["y"]`},
		"an expiry removed":     {"days = 90", []plan.Attribute{{Path: "rule[0].expiration[0].days", After: `90`}}, "days = null"},
		"an expiry added":       {"", []plan.Attribute{{Path: "rule[0].expiration[0].days", Before: `7`}}, "days = 7"},
		"something of no field": {"", []plan.Attribute{{Path: "tags.owner", Before: `"7"`}}, ""},
	} {
		guess := form.ValuesKeepingDrift(catalogtest.Parsed(t, tt.values), []plan.Change{{Verb: plan.Update, Attributes: tt.attrs}})
		if got := strings.TrimSpace(guess.Text()); got != tt.want {
			t.Errorf("%s gives %q, want %q", name, got, tt.want)
		}
	}
}

func TestADriftIsKeptOnlyInAFieldThatItCanBeTiedTo(t *testing.T) {
	form := catalogtest.FormOfModule(t, recordModule, "")
	for attr, want := range map[plan.Attribute]string{
		{Path: "spec.ttl", Before: `"5"`, After: `"60"`}:    "ttl = 5",
		{Path: "age", Before: `5`, After: `60`}:             "",
		{Path: "addresses[1]", Before: `"z"`, After: `"y"`}: `records = ["x", "z"]`,
		{Path: "ttl", Before: `"soon"`, After: `60`}:        "",
		{Path: "host", Before: plan.Hidden, After: `"a"`}:   "",
	} {
		if got := strings.TrimSpace(form.ValuesKeepingDrift(catalogtest.Parsed(t, ""), []plan.Change{{Verb: plan.Update, Attributes: []plan.Attribute{attr}}}).Text()); got != want {
			t.Errorf("%v gives %q, want %q", attr, got, want)
		}
	}
}
