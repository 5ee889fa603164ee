package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

const partModule = `
variable "text" { default = "" }
variable "size" { default = 1 }
variable "password" {
  default   = ""
  sensitive = true
}
output "host" { value = "a" }
output "key" {
  value     = "b"
  sensitive = true
}`

func loadWithBundle(t *testing.T, body string) (*catalog.Catalog, error) {
	t.Helper()
	return catalog.Load(catalogtest.Repo(t, "modules/part/main.tf", partModule, "sutler.hcl",
		"environment \"dev\" {}\nkind \"thing\" { module = \"modules/part\" }\nbundle \"my-project\" {\n"+body+"\n}"))
}

func partBlock(name string, lines ...string) string {
	return fmt.Sprintf("part %q {\nkind = \"thing\"\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func TestPartsComeAfterThoseThatTheyNeedAndAreNamedAfterTheBundle(t *testing.T) {
	c, err := loadWithBundle(t,
		partBlock("www", `name = "www-${bundle.name}"`, `values = { text = part.api.outputs.host }`)+
			partBlock("api", `after = [" Data"]`, `values = { text = "${bundle.team} in ${bundle.environment}" }`, `defaults = { size = 2 }`)+
			partBlock("data", `label = "Training data"`))
	if err != nil {
		t.Fatal(err)
	}
	b, at := c.Bundle("my-project"), request.ResourceID{Environment: "dev", Team: "alpha", Kind: "my-project", Name: "churn"}
	got := []string{b.Label, fmt.Sprint(b.Broken)}
	for _, part := range b.Parts {
		id, _ := part.Resource(at)
		values, _ := part.Values(at)
		defaults, _ := part.Defaults(at)
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(part.Label, id, part.After, part.Wires, values.Text(), defaults.Text())), " "))
	}
	want := []string{
		"My project", "<nil>",
		"Training data dev/alpha/thing/churn-data [] []",
		`API dev/alpha/thing/churn-api [data] [] text = "alpha in dev" size = 2`,
		"Www dev/alpha/thing/www-churn [api] [{text api host}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMistakeInABundleIsNamed(t *testing.T) {
	var tooMany string
	for i := range settings.MaxParts + 1 {
		tooMany += partBlock(fmt.Sprint("p", i))
	}
	a := partBlock("a")
	for _, tt := range []struct {
		body, want string
		// onlyTheBundle is true for a mistake that a change to a module can cause, and that leaves the rest of sutler.hcl in use.
		onlyTheBundle bool
	}{
		{body: "", want: "it has 0 part blocks"},
		{body: tooMany, want: "needs from 1 to 20"},
		{body: a + a, want: `part "a" is declared twice`},
		{body: partBlock("A b"), want: "its label is no valid name"},
		{body: `part "a" { kind = "thang" }`, want: `there is no kind "thang"`},
		{body: partBlock("a", `after = ["b"]`), want: `there is no part "b"`},
		{body: partBlock("a", `values = { text = part.b.outputs.host }`), want: `there is no part "b"`},
		{body: partBlock("a", `after = ["a"]`), want: "in a cycle: a after a"},
		{
			body: partBlock("c", `after = ["a"]`) + partBlock("a", `after = ["b"]`) + partBlock("b", `values = { text = part.a.outputs.host }`),
			want: "in a cycle: a after b after a",
		},
		{body: a + partBlock("b", `values = { text = "https://${part.a.outputs.host}" }`), want: "has to be the whole value"},
		{body: a + partBlock("b", `values = { text = part.a.host }`), want: "has to be the whole value"},
		{body: partBlock("a", `values = { text = var.x }`), want: "It can use bundle.name"},
		{body: partBlock("a", `values = "text"`), want: "values must be written as"},
		{body: partBlock("a", `values = { size = 1, size = 2 }`), want: `has the field "size" twice`},
		{body: partBlock("a", `values = { size = 1 }`, `defaults = { size = 2 }`), want: "both in values and in defaults"},
		{body: partBlock("a", `name = ["x"]`), want: "name must be a text"},
		{body: partBlock("a", `name = "${bundle.name}_a"`), want: `it would be named "x_a"`},
		{body: a + partBlock("b", `name = "${bundle.name}-a"`), want: "the same kind and the same name"},
		{partBlock("a", `values = { txet = "x" }`), `kind "thing" has no field "txet"`, true},
		{partBlock("a", `defaults = { txet = "x" }`), `kind "thing" has no field "txet"`, true},
		{partBlock("a", `values = { password = "x" }`), "is secret", true},
		{a + partBlock("b", `values = { text = part.a.outputs.hots }`), `has no output "hots"`, true},
		{a + partBlock("b", `values = { text = part.a.outputs.key }`), "is sensitive", true},
		{a + `usage = "nowhere.md"`, "nowhere.md", true},
	} {
		c, err := loadWithBundle(t, tt.body)
		got := fmt.Sprint(err)
		if tt.onlyTheBundle && err == nil {
			got = fmt.Sprint(c.Faults())
		}
		if !strings.Contains(got, tt.want) || tt.onlyTheBundle != (err == nil) {
			t.Errorf("%s gives %s, want %q", tt.body, got, tt.want)
		}
	}
}
