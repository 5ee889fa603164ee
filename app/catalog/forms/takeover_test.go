package forms_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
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
	form := catalogtest.FormOfModule(t, recordModule, "import {\nto = \"a.b[\\\"${var.host}\\\"]\"\nid = var.type\n}")
	imports, err := form.Imports(catalogtest.Parsed(t, `type = "$${file(\"x\")}\n}"`))
	if want := "import {\n  to = a.b[\"a\"]\n  id = \"$${file(\\\"x\\\")}\\n}\"\n}\n"; err != nil || imports[0].Code() != want {
		t.Errorf("%v, %v", imports, err)
	}
	if imports, err := form.Imports(catalogtest.Parsed(t, `host = "a\"]\n}\nresource \"x\" \"y\" {\n z = a[\""`)); err == nil {
		t.Errorf("%v", imports)
	}
}

func TestANameIsLookedUpWhereItOrItsTypeIsNew(t *testing.T) {
	const lookup = "dns_lookup {\nname = var.host\ntype = var.type\nserver = var.server\n}\n"
	form := catalogtest.FormOfModule(t, recordModule, lookup+`platform = ["server"]`)
	for values, want := range map[string]string{`ttl = 1`: "<nil>", `type = "txt"`: "&{a TXT ns.test}", `host = "B"`: "&{b  ns.test}"} {
		if got, err := form.DNSLookup(catalogtest.Parsed(t, ""), catalogtest.Parsed(t, values)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s asks %v (%v), want %s", values, got, err, want)
		}
	}
	if got, err := catalogtest.FormOfModule(t, recordModule, lookup).DNSLookup(nil, catalogtest.Parsed(t, `server = "mine.test"`)); err == nil {
		t.Errorf("a requester chose the server: %v", got)
	}
}
