package e2e

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

const costlyModule = `
variable "names" {
  type    = list(string)
  default = []
}
variable "anything" { default = "" }
variable "told" { default = 1 }
variable "turns" {
  default = 1
  validation {
    condition     = length([for a in range(var.turns) : [for b in range(var.turns) : [for c in range(var.turns) : a]]]) > 0
    error_message = "Take a turn."
  }
}
variable "floored" {
  type    = string
  default = "1"
  validation {
    condition     = floor(tonumber(var.floored)) > 0
    error_message = "Give a number."
  }
}
variable "decoded" {
  type    = string
  default = "1"
  validation {
    condition     = jsondecode(var.decoded) != 0
    error_message = "Give JSON."
  }
}
resource "terraform_data" "this" { input = var.anything }
output "anything" { value = terraform_data.this.output }
`

const costlyHints = `
field "told" { label = "Told" }
consequence {
  text = "It has ${length([for a in range(var.told) : [for b in range(var.told) : [for c in range(var.told) : a]]])} parts."
}
`

// costlyFiles adds a kind whose rules cost as much as its values ask for.
func costlyFiles(t testing.TB) scaffold.Files {
	t.Helper()
	settings, err := os.ReadFile("../testkit/testrepo/repo/sutler.hcl")
	must(t, err)
	return scaffold.Files{
		"sutler.hcl":              append(settings, `kind "costly" { module = "modules/costly" }`...),
		"modules/costly/main.tf":  []byte(costlyModule),
		"modules/costly/form.hcl": []byte(costlyHints),
	}
}

func costlyForm(name, field, typed string) url.Values {
	return url.Values{"environment": {"dev"}, "team": {"alpha"}, "name": {name}, "nonce": {name}, "reason": {"For a test"}, "v." + field: {typed}}
}

func numberedLines(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "h%d\n", i)
	}
	return lines.String()
}

// BenchmarkLongList previews a list, submits it, and opens the request's page. Plans are held back, since they are the engine's work.
func BenchmarkLongList(b *testing.B) {
	for _, n := range []int{800, 8000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := startNotes(b, costlyFiles(b))
			s.hold("hold-plan")
			browser, round := s.signIn(alpha), 0
			for b.Loop() {
				round++
				form := costlyForm(fmt.Sprint("list-", round), "names", numberedLines(n))
				form.Set("intent", "check")
				browser.post("/new/costly", form).expect(200)
				form.Del("intent")
				browser.page(browser.post("/new/costly", form).expect(303).header.Get("Location")).expect(200)
			}
		})
	}
}
