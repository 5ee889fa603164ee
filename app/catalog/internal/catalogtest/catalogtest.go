// Package catalogtest has the repos and the helpers that the tests of the catalog's packages share.
package catalogtest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// Repo is what `sutler init` writes and a kind "other", with files laid over it as name, content, name, content.
func Repo(t *testing.T, overlay ...string) fstest.MapFS {
	t.Helper()
	files, err := scaffold.Default()
	if err != nil {
		t.Fatal(err)
	}
	files["sutler.hcl"] = append(files["sutler.hcl"], `kind "other" { module = "modules/other" }`...)
	files["modules/other/main.tf"] = []byte(otherModule)
	for pair := range slices.Chunk(overlay, 2) {
		files[pair[0]] = []byte(pair[1])
	}
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: content}
	}
	return fsys
}

const otherModule = `
variable "big" {
  type    = number
  default = null
}
variable "label" {
  type    = string
  default = "plain"
}
variable "flag" {
  type    = bool
  default = null
}
variable "ports" {
  type    = list(number)
  default = [80]
}
variable "rule" {
  type    = map(object({ days = number, tier = optional(string, "cold") }))
  default = {}
  validation {
    condition     = alltrue([for r in values(var.rule) : r.tier != "hot" || r.days <= local.hot_limit])
    error_message = "Hot rules last ${local.hot_limit} days at most."
  }
}
variable "undecidable" {
  type    = string
  default = "x"
  validation {
    condition     = can(sha1(var.undecidable)) && can(data.thing.this.id)
    error_message = "Only the plan can tell."
  }
}
variable "password" {
  type      = string
  sensitive = true
}
locals {
  hot_limit = local.week * 2
  week      = 7
}
`

// Existing is the repo with hand-kept maps. In overlay, a content of the form "old => new" changes the file.
func Existing(t *testing.T, overlay ...string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for name, content := range testrepo.Existing(t) {
		files[name] = &fstest.MapFile{Data: content}
	}
	for pair := range slices.Chunk(overlay, 2) {
		name, content := pair[0], pair[1]
		if old, replacement, changes := strings.Cut(content, " => "); changes && !strings.Contains(old, "{ for ") {
			content = strings.Replace(string(files[name].Data), old, replacement, 1)
			if content == string(files[name].Data) {
				t.Fatalf("%s lacks %s", name, old)
			}
		}
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

// FormOf returns the form of a resource, such as "dev/alpha/bucket/a", in a repo.
func FormOf(t *testing.T, fsys fstest.MapFS, resource string) *catalog.Form {
	t.Helper()
	c, err := catalog.Load(fsys)
	if err != nil {
		t.Fatal(err)
	}
	id, _ := request.ParseResourceID(resource)
	form, err := c.Kind(id.Kind).Form(fsys, id, request.Slot{Key: id.Name})
	if err != nil {
		t.Fatal(err)
	}
	return form
}

// FormOfModule returns the form, in dev, of a kind with that main.tf and that form.hcl.
func FormOfModule(t testing.TB, module, hints string) *catalog.Form {
	t.Helper()
	files := fstest.MapFS{"m/main.tf": {Data: []byte(module)}, "m/form.hcl": {Data: []byte(hints)},
		"sutler.hcl": {Data: []byte("environment \"dev\" {}\nenvironment \"prod\" {}\nkind \"m\" { module = \"m\" }")}}
	c, err := catalog.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	form, err := c.Kind("m").Form(files, request.ResourceID{Environment: "dev", Team: "alpha", Kind: "m", Name: "a"}, request.Slot{})
	if err != nil {
		t.Fatal(err)
	}
	return form
}

// Guarded loads the built-in repo with more in its dev environment, and returns the form of a kind there.
func Guarded(t *testing.T, kind, more string) (*catalog.Form, *settings.Environment, error) {
	t.Helper()
	files, err := scaffold.Default()
	if err != nil {
		t.Fatal(err)
	}
	repo := fstest.MapFS{}
	for name, content := range files {
		repo[name] = &fstest.MapFile{Data: []byte(strings.Replace(string(content), `apply     = "auto"`, more, 1))}
	}
	c, err := catalog.Load(repo)
	if err != nil {
		return nil, nil, err
	}
	form, err := c.Kind(kind).Form(repo, request.ResourceID{Environment: "dev", Team: "alpha", Kind: kind, Name: "a"}, request.Slot{})
	return form, c.Environment("dev"), err
}

// Parsed reads the text of a tfvars file.
func Parsed(t testing.TB, text string) tfvars.Values {
	t.Helper()
	values, err := tfvars.Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// Posted reads answers written like a query, with spaces between them.
func Posted(text string) forms.Typed {
	typed := forms.Typed{}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, "=")
		typed[key], _ = url.QueryUnescape(value)
	}
	return typed
}

// Outcome is the values on one line, or the problems.
func Outcome(v forms.Verdict) string {
	if err := fault.Invalid(v.Problems...); err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(v.Values.Text()), " ")
}

// Costly returns a condition that holds, and that is within the budget of work where n is 30 and far past it where n is 1000.
// The budget charges each search beforehand, as if every element were compared with the whole text, so it takes little real time.
func Costly(n string) string {
	return fmt.Sprintf(`alltrue([for a in range(%[1]s) : !contains(range(%[1]s), format("%%2000s", "x"))])`, n)
}
