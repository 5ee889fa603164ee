package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
)

const recordModule = `
variable "host" { default = "a" }
variable "type" { default = "A" }
variable "ttl" {
  type    = number
  default = 60
}
variable "weight" {
  type    = number
  default = 60
}
variable "records" {
  type    = list(string)
  default = ["x", "y"]
}
variable "server" { default = "ns.test" }
output "url" { value = "" }
output "arn" { value = "" }`

func TestAFaultyImportLookupOrCheckTakesItsKindOffOffer(t *testing.T) {
	for form, want := range map[string]string{
		`import { to = "a.b" }`: "needs both to and id", "import {\nto = a.b\nid = 1\n}": "may use only the module's var.*",
		"import {\nto = \"a.b\"\nid = 1\noptional = true\n}": "every import is optional", `dns_lookup {}`: "needs a name",
		`health "ping" {}`: `must be "http"`, `health "tcp" { url = output.url }`: "needs address", `health "http" { url = output.uri }`: "only published outputs",
		`health "http" { url = var.host }`: "only published outputs", "hidden_outputs = [\"arn\"]\nhealth \"http\" { url = output.arn }": "only published outputs",
		"health \"tcp\" {\naddress = output.url\nstatus = [200]\n}": "another protocol",
	} {
		c, err := catalog.Load(fstest.MapFS{"m/main.tf": {Data: []byte(recordModule)}, "m/form.hcl": {Data: []byte(form)}, "sutler.hcl": {Data: []byte(`kind "m" { module = "m" }`)}})
		if err != nil || !strings.Contains(fmt.Sprint(c.Kind("m").Broken), want) {
			t.Errorf("%s gives %v, %v, want %s", form, err, c.Faults(), want)
		}
	}
}

func TestAValueStaysTextInAnImport(t *testing.T) {
	form := nestedForm(t, recordModule, "import {\nto = \"a.b[\\\"${var.host}\\\"]\"\nid = var.type\n}")
	imports, err := form.Imports(parsed(t, `type = "$${file(\"x\")}\n}"`))
	if want := "import {\n  to = a.b[\"a\"]\n  id = \"$${file(\\\"x\\\")}\\n}\"\n}\n"; err != nil || imports[0].Code() != want {
		t.Errorf("%v, %v", imports, err)
	}
	if imports, err := form.Imports(parsed(t, `host = "a\"]\n}\nresource \"x\" \"y\" {\n z = a[\""`)); err == nil {
		t.Errorf("%v", imports)
	}
}

func TestANameIsLookedUpWhereItOrItsTypeIsNew(t *testing.T) {
	const lookup = "dns_lookup {\nname = var.host\ntype = var.type\nserver = var.server\n}\n"
	form := nestedForm(t, recordModule, lookup+`platform = ["server"]`)
	for values, want := range map[string]string{`ttl = 1`: "<nil>", `type = "txt"`: "&{a TXT ns.test}", `host = "B"`: "&{b  ns.test}"} {
		if got, err := form.Vacancy(parsed(t, ""), parsed(t, values)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s asks %v (%v), want %s", values, got, err, want)
		}
	}
	if got, err := nestedForm(t, recordModule, lookup).Vacancy(nil, parsed(t, `server = "mine.test"`)); err == nil {
		t.Errorf("a requester chose the server: %v", got)
	}
}

func TestWhatIsSetOnOneSideOnlyIsKeptToo(t *testing.T) {
	form := nestedForm(t, recordModule+"\nvariable \"days\" {\ntype = number\ndefault = null\n}", "")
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
		guess := form.Drifted(parsed(t, tt.values), []plan.Change{{Verb: plan.Update, Attributes: tt.attrs}})
		if got := strings.TrimSpace(guess.Text()); got != tt.want {
			t.Errorf("%s gives %q, want %q", name, got, tt.want)
		}
	}
}

func TestADriftIsKeptOnlyInAFieldThatItCanBeTiedTo(t *testing.T) {
	form := nestedForm(t, recordModule, "")
	for attr, want := range map[plan.Attribute]string{
		{Path: "spec.ttl", Before: `"5"`, After: `"60"`}:    "ttl = 5",
		{Path: "age", Before: `5`, After: `60`}:             "",
		{Path: "addresses[1]", Before: `"z"`, After: `"y"`}: `records = ["x", "z"]`,
		{Path: "ttl", Before: `"soon"`, After: `60`}:        "",
		{Path: "host", Before: plan.Hidden, After: `"a"`}:   "",
	} {
		if got := strings.TrimSpace(form.Drifted(parsed(t, ""), []plan.Change{{Verb: plan.Update, Attributes: []plan.Attribute{attr}}}).Text()); got != want {
			t.Errorf("%v gives %q, want %q", attr, got, want)
		}
	}
}
