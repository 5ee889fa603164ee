package catalog_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const stack = "stacks/storage/"

// existing is the repo with hand-kept maps. In overlay, a content of the form "old => new" changes the file.
func existing(t *testing.T, overlay ...string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for name, content := range testrepo.Existing(t) {
		files[name] = &fstest.MapFile{Data: content}
	}
	for pair := range slices.Chunk(overlay, 2) {
		name, content := pair[0], pair[1]
		if old, replacement, changes := strings.Cut(content, " => "); changes && !strings.Contains(old, "{ for ") {
			if content = strings.Replace(string(files[name].Data), old, replacement, 1); content == string(files[name].Data) {
				t.Fatalf("%s lacks %s", name, old)
			}
		}
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func TestAMapThatCannotBeEditedStopsOnlyItsOwnRoot(t *testing.T) {
	const devFiles = `["common.tfvars", "dev.tfvars"]`
	for want, overlay := range map[string][]string{
		"dev.tfvars:2: stores is built by a for expression":        {stack + "dev.tfvars", "\nstores = { for k in [] : k=>{} }"},
		"dev.tfvars:3: the key \"a\" is there twice":               {stack + "dev.tfvars", "stores = {\n a = {}\n a = {}\n}"},
		"late.tfvars:2: this sets stores after":                    {stack + "late.tfvars", "\nstores = {}", "sutler.hcl", devFiles + ` => ["common.tfvars", "dev.tfvars", "late.tfvars"]`},
		"early.tfvars:1: a map in stacks/storage/dev.tfvars would": {stack + "early.tfvars", "stores = { a = {} }", stack + "dev.tfvars", "", "sutler.hcl", devFiles + ` => ["early.tfvars", "dev.tfvars"]`},
		"main.tf:4: a map in stacks/storage/dev.tfvars would":      {stack + "dev.tfvars", "", stack + "main.tf", "  default = {} =>   default = { a = {} }"},
		"var_files has to list":                                    {"sutler.hcl", devFiles + ` => ["common.tfvars"]`},
		"there is no file stacks/storage/typo.tfvars":              {"sutler.hcl", devFiles + ` => ["typo.tfvars", "dev.tfvars"]`},
		`has no output "store"`:                                    {"sutler.hcl", `output    = "stores" => output = "store"`},
		"has to be a map(object":                                   {"sutler.hcl", `variable  = "stores" => variable = "project"`},
	} {
		c, err := catalog.Load(existing(t, overlay...))
		if err != nil {
			t.Fatal(err)
		}
		if kind := c.Kind("store"); !strings.Contains(fmt.Sprint(kind.Fault("dev")), want) || kind.Fault("prod") != nil {
			t.Errorf("dev has %v and prod %v, want %s", kind.Fault("dev"), kind.Fault("prod"), want)
		}
	}
}

func TestFilesThatTheEngineFindsItselfCountInItsOrder(t *testing.T) {
	files := existing(t, stack+"terraform.tfvars", "stores = {}", stack+"z.auto.tfvars.json", `{"stores": {}}`,
		"sutler.hcl", "\"dev.tfvars\"\n => \"terraform.tfvars\"\n", "sutler.hcl", `var_files = ["common.tfvars", "dev.tfvars"] => `)
	c, err := catalog.Load(files)
	if err != nil || !strings.Contains(fmt.Sprint(c.Kind("store").Fault("dev")), "z.auto.tfvars.json:1: this sets stores after") {
		t.Errorf("%v, %v", err, c.Faults())
	}
	delete(files, stack+"z.auto.tfvars.json")
	files[stack+"real.tfvars"], files[stack+"terraform.tfvars"] = files[stack+"terraform.tfvars"], &fstest.MapFile{Data: []byte("real.tfvars"), Mode: fs.ModeSymlink}
	if c, err = catalog.Load(files); err != nil || !strings.Contains(fmt.Sprint(c.Kind("store").Fault("dev")), "is a symbolic link") {
		t.Errorf("%v, %v", err, c.Faults())
	}
}

func TestARootsOwnBackendMustGiveEachEnvironmentAStateOfItsOwn(t *testing.T) {
	const backend = "terraform {\n backend \"s3\" {}\n}"
	workspace := `output    = "stores" => workspace = "dev"`
	for want, overlay := range map[string][]string{
		"false <nil>":                           nil,
		"true <nil>":                            {stack + "backend.tf", backend, "sutler.hcl", workspace},
		"would have one state for dev and prod": {stack + "backend.tf", backend},
		"has no backend block":                  {"sutler.hcl", workspace},
		"in a local file":                       {stack + "backend.tf", strings.Replace(backend, "s3", "local", 1)},
	} {
		own, err := formOf(t, existing(t, overlay...), "dev/alpha/store/a").Shared.OwnBackend()
		if got := fmt.Sprint(own, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAMapsRulesAreJudgedWithoutNamingTheNeighbours(t *testing.T) {
	const total = `variable "project" { type = string } => variable "project" {
  validation {
    condition     = sum(concat([0], [for s in var.stores : s.size])) <= 50
    error_message = "Too much, with ${join(", ", keys(var.stores))}."
  }
}`
	for _, tt := range []struct{ neighbour, typed, want string }{
		{"{}", "tier=COLD rules.#=n0 rules.n0.prefix=a rules.n0.action=Drop", `rules = [ { action = "drop" prefix = "a" }, ] tier = "cold"`},
		{"{}", "tier=warm", "tier: These have a wrong tier: mine."},
		{"{}", "sise=2", "sise: There is no such field. Check its spelling."},
		{"{ size = 45 }", "size=6", "size: This does not go together with the other entries of stores. Ask the platform team."},
		{`{ tier = "warm" }`, "size=2", "The platform team has to mend stacks/storage/dev.tfvars first: the other entries fail the rule at stacks/storage/main.tf:21."},
	} {
		form := formOf(t, existing(t, stack+"dev.tfvars", "stores = { theirs = "+tt.neighbour+" }", stack+"main.tf", total), "dev/alpha/store/mine")
		if got := outcome(form.Check(nil, posted(tt.typed))); got != tt.want {
			t.Errorf("%s beside %s gives\n%s, want\n%s", tt.typed, tt.neighbour, got, tt.want)
		}
	}
}

func TestAnEntryGetsItsIdentityOnlyWhenItIsMade(t *testing.T) {
	form := formOf(t, existing(t, stack+"main.tf", "    note  => name = string\nteam = optional(string)\n    note "), "dev/alpha/store/mine")
	made, _ := form.Render(request.Content{}, nil)
	form.Existing = true
	kept, _ := form.Render(made, parsed(t, `name = "acme-mine"`))
	if made.Text != "name = \"mine\"\nteam = \"alpha\"\n" || kept.Text != "name = \"acme-mine\"\n" {
		t.Errorf("made as %q and kept as %q", made.Text, kept.Text)
	}
}

func TestAnotherMapsEntriesAreInNoMenuOrMessage(t *testing.T) {
	files := existing(t, stack+"dev.tfvars", "stores = {}\nvaults = { payroll = {} }", stack+"vaults.tf", `variable "vaults" { type = map(object({ a = optional(string) })) }`,
		stack+"main.tf", `  default = {} =>   default = {}
  validation {
    condition     = alltrue([for s in var.stores : contains(keys(var.vaults), s.note)])
    error_message = "Not one of ${jsonencode(var.vaults)}."
  }`, "sutler.hcl", `kind "store" { => kind "vault" {
  shared "dev" {
    root      = "stacks/storage"
    file      = "dev.tfvars"
    variable  = "vaults"
    var_files = ["common.tfvars", "dev.tfvars"]
  }
}
kind "store" {`)
	form := formOf(t, files, "dev/alpha/store/mine")
	note := form.Fields[slices.IndexFunc(form.Fields, func(f catalog.Field) bool { return f.Name == "note" })]
	if got := fmt.Sprint(note.Choices, outcome(form.Check(nil, posted("note=x"))), outcome(form.Check(nil, posted("note=payroll")))); got != `[]note: The module does not accept this value.note = "payroll"` {
		t.Error(got)
	}
}

func TestTheLastEntryLeavesAMapThatTheRootCanUse(t *testing.T) {
	for _, tt := range []struct{ file, setting, want string }{
		{"", "default = {}", "unset"}, {"", "", "{}"}, {"", "default = null", "{}"},
		{"stores = null", "default = {}", "{}"}, {"stores = null", "default = {}\nnullable = false", "null"},
	} {
		form := formOf(t, existing(t, stack+"dev.tfvars", tt.file, stack+"main.tf", "  default = {} => "+tt.setting), "dev/alpha/store/a")
		if got := form.Shared.Slot("a").Vacancy; got != tt.want {
			t.Errorf("%q with %q goes back to %s, want %s", tt.file, tt.setting, got, tt.want)
		}
	}
}

func TestARootIsPinnedByItsSettingOrItsVersionFile(t *testing.T) {
	for want, overlay := range map[string][]string{
		"terraform 1.5.7": {".terraform-version", "1.5.7\r\n"},
		"tofu 1.9.0":      {".terraform-version", "1.5.7", stack + ".opentofu-version", "1.9.0"},
		"tofu ~> 1.10":    {".terraform-version", "1.5.7", "sutler.hcl", `output    = "stores" => engine = " OpenTofu ~> 1.10"`},
		"":                {".terraform-version", "latest:^1.5"},
	} {
		if got := formOf(t, existing(t, overlay...), "dev/alpha/store/a").Shared.Engine.String(); got != want {
			t.Errorf("pinned to %q, want %q", got, want)
		}
	}
}
