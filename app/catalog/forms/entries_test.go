package forms_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

const listsModule = `
variable "ports" {
  type    = list(number)
  default = [1, 2]
  validation {
    condition     = length(var.ports) <= 8 && alltrue([for port in var.ports : port < 100])
    error_message = "Up to 8, below 100."
  }
}
variable "pair" {
  type    = set(string)
  default = ["a", "b"]
  validation {
    condition     = length(var.pair) == 2
    error_message = "Two."
  }
}
variable "rules" {
  type    = list(object({ days = number }))
  default = []
  validation {
    condition     = alltrue([for rule in var.rules : rule.days > 0])
    error_message = "Above 0."
  }
}
variable "tags" {
  type    = map(string)
  default = {}
}`

const listsHints = `
field "tags" {
  limit "dev" {
    condition     = !contains(values(var.tags), "secret")
    error_message = "No secrets."
  }
}`

func TestARefusedListNamesItsWrongEntries(t *testing.T) {
	form := catalogtest.FormOfModule(t, listsModule, listsHints)
	for _, tt := range []struct{ field, typed, want string }{
		{"ports", "1, 200, 3", `Check "200". Up to 8, below 100.`},
		{"ports", "100\n2\n300", `Check "100" and "300". Up to 8, below 100.`},
		{"ports", "1\n101\n102\n103\n104\n105\n106\n107", `Check "101", "102", "103", "104", "105" and 2 more. Up to 8, below 100.`},
		{"ports", "1, two, 3", `Check "two". Give a number, in digits.`},
		{"ports", "200", "Up to 8, below 100."},
		{"ports", "1, 2, 3, 4, 5, 6, 7, 8, 9", "Up to 8, below 100."},
		{"pair", "a, b, c", "Two."},
		{"rules", "[{ days = 1 }, { days = 0 }]", "Check entry 2. Above 0."},
		{"tags", `{ a = "plain", b = "secret" }`, `Check the entry "b". No secrets.`},
	} {
		if got := catalogtest.Outcome(form.Check(nil, forms.Typed{tt.field: tt.typed})); got != tt.field+": "+tt.want {
			t.Errorf("%q gives %s, want %s", tt.typed, got, tt.want)
		}
	}
}

func TestTheDNSModuleNamesAWrongAddressAndRefusesAnAliasOfItself(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t, "environments/dev/dns.tfvars", `zone = "Example.test."`), "dev/alpha/dns/api")
	for _, tt := range []struct{ kind, records, want string }{
		{"A", "192.0.2.1, 192.0.2.300, 192.0.2.3", `records: Check "192.0.2.300". An A record`},
		{"CNAME", "api.alpha.dev.example.test", "cannot point to itself"},
		{"CNAME", "API.alpha.dev.example.test.", "cannot point to itself"},
		{"CNAME", "web.alpha.dev.example.test", `records = ["web.alpha.dev.example.test"]`},
		{"TXT", "api.alpha.dev.example.test", `records = ["api.alpha.dev.example.test"]`},
	} {
		if got := catalogtest.Outcome(form.Check(nil, forms.Typed{"type": tt.kind, "records": tt.records})); !strings.Contains(got, tt.want) {
			t.Errorf("%s %s gives %s, want %s", tt.kind, tt.records, got, tt.want)
		}
	}
}
