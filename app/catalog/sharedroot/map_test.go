package sharedroot_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

const stack = "stacks/storage/"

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
		c, err := catalog.Load(catalogtest.Existing(t, overlay...))
		if err != nil {
			t.Fatal(err)
		}
		if kind := c.Kind("store"); !strings.Contains(fmt.Sprint(kind.Fault("dev")), want) || kind.Fault("prod") != nil {
			t.Errorf("dev has %v and prod %v, want %s", kind.Fault("dev"), kind.Fault("prod"), want)
		}
	}
}

func TestFilesThatTheEngineFindsItselfCountInItsOrder(t *testing.T) {
	files := catalogtest.Existing(t, stack+"terraform.tfvars", "stores = {}", stack+"z.auto.tfvars.json", `{"stores": {}}`,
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
		own, err := catalogtest.FormOf(t, catalogtest.Existing(t, overlay...), "dev/alpha/store/a").Shared.OwnBackend()
		if got := fmt.Sprint(own, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheLastEntryLeavesAMapThatTheRootCanUse(t *testing.T) {
	for _, tt := range []struct{ file, setting, want string }{
		{"", "default = {}", "unset"}, {"", "", "{}"}, {"", "default = null", "{}"},
		{"stores = null", "default = {}", "{}"}, {"stores = null", "default = {}\nnullable = false", "null"},
	} {
		form := catalogtest.FormOf(t, catalogtest.Existing(t, stack+"dev.tfvars", tt.file, stack+"main.tf", "  default = {} => "+tt.setting), "dev/alpha/store/a")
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
		if got := catalogtest.FormOf(t, catalogtest.Existing(t, overlay...), "dev/alpha/store/a").Shared.Engine.String(); got != want {
			t.Errorf("pinned to %q, want %q", got, want)
		}
	}
}
