package platform_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/platform"
)

const (
	moduleKind = `kind "thing" { module = "stacks/thing" }`
	withData   = "kind \"thing\" {\nmodule = \"stacks/thing\"\ninclude = [\"data\"]\n}"
	sharedKind = "kind \"thing\" {\nshared \"dev\" {\nroot = \"stacks/thing\"\nfile = \"dev.tfvars\"\nvariable = \"things\"\n}\n}"
	mainFile   = "stacks/thing/main.tf"
	ownValues  = "environments/dev/alpha/thing/one.tfvars"
)

// thingRepo has a root in stacks/thing and some files outside it. more are further names and contents, in pairs. A content that starts
// with "-> " makes a symbolic link.
func thingRepo(kind string, more ...string) fstest.MapFS {
	repo := fstest.MapFS{}
	for pair := range slices.Chunk(append([]string{
		"sutler.hcl", "team \"alpha\" {}\nenvironment \"dev\" {}\n" + kind,
		"stacks/thing/variables.tf", `
variable "name" { default = "" }
variable "size" { default = "small" }
variable "things" {
  type    = map(object({}))
  default = {}
}`,
		"stacks/thing/dev.tfvars", "things = {}",
		"data/small.json", "{}", "data/large.json", "{}", "scripts/run.sh", "true",
	}, more...), 2) {
		repo[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
		if target, isLink := strings.CutPrefix(pair[1], "-> "); isLink {
			repo[pair[0]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return repo
}

func thingRoot(t *testing.T, repo fs.FS) *platform.Root {
	t.Helper()
	snapshot := platform.Read(repo)
	if snapshot.Broken != nil {
		t.Fatal(snapshot.Broken)
	}
	resource := snapshot.PlaceNew(request.ResourceID{Environment: "dev", Team: "alpha", Kind: "thing", Name: "one"})
	root, err := snapshot.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func expectDifferences(t *testing.T, repo fs.FS, certain, possible string) {
	t.Helper()
	found, err := thingRoot(t, repo).Differences()
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []struct {
		name, want string
		got        []string
	}{{"certain", certain, found.Certain}, {"possible", possible, found.Possible}} {
		if level.want == "" && len(level.got) > 0 || level.want != "" && (len(level.got) != 1 || !strings.Contains(level.got[0], level.want)) {
			t.Errorf("the %s differences are %q, want %q", level.name, level.got, level.want)
		}
	}
}

func TestAReadOutsideTheWorkDirectoryIsFoundAndIncludeEndsIt(t *testing.T) {
	for code, include := range map[string]string{
		`locals { x = file("${path.module}/../../data/small.json") }`:                        "data/small.json",
		`locals { x = filebase64("../../data/small.json") }`:                                 "data/small.json",
		`locals { x = fileexists("${path.cwd}/../../data/small.json") }`:                     "data/small.json",
		`locals { x = fileset("${path.root}/../..", "data/{small,large}.json") }`:            "data",
		`locals { x = try(file("${path.module}/../../data/${local.unknown}.json"), "") }`:    "data",
		`locals { x = file(local.unknown == "s" ? "../../data/small.json" : "none") }`:       "data/small.json",
		`locals { x = file(format("%s/../../data/small.json", path.module)) }`:               "data/small.json",
		`locals { x = file("${dirname(dirname(abspath(path.module)))}/data/small.json") }`:   "data/small.json",
		`locals { x = templatefile("page.tftpl", {}) }`:                                      "data/small.json",
		`data "archive_file" "x" { source_dir = "${path.module}/../../data" }`:               "data",
		"module \"m\" {\nsource = \"../../lib\"\ndir = \"../../data/${local.unknown}\"\n}":   "data",
		"resource \"a\" \"x\" {\nprovisioner \"p\" { c = \"cat ../../data/small.json\" }\n}": "data/small.json",
	} {
		t.Run(code, func(t *testing.T) {
			files := []string{
				mainFile, code + "\nlocals { unknown = one(keys(var.things)) }",
				"stacks/thing/page.tftpl", `${file("../../data/small.json")}`,
				"lib/main.tf", "variable \"dir\" {}\nlocals { x = file(\"${var.dir}.json\") }",
			}
			expectDifferences(t, thingRepo(moduleKind, files...), `Add "`+include+`" to include in kind "thing"`, "")
			expectDifferences(t, thingRepo(sharedKind, files...), `Add "`+include+`" to include in the shared "dev" block`, "")
			expectDifferences(t, thingRepo(withData, files...), "", "")
		})
	}
}

func TestOtherDifferencesFromACheckoutAreToldByHowSureTheyAre(t *testing.T) {
	for name, tt := range map[string]struct {
		kind              string
		files             []string
		certain, possible string
	}{
		"a read in JSON": {
			kind: moduleKind, certain: "more.tf.json:1: This reads data/small.json",
			files: []string{"stacks/thing/more.tf.json", `{"locals": {"x": ["${file(\"../../data/small.json\")}"]}}`},
		},
		"a file that a checkout lacks too": {kind: moduleKind, files: []string{mainFile, `locals { x = fileexists("../../data/none") }`}},
		"a file of the host":               {kind: moduleKind, files: []string{mainFile, `locals { x = file("/data/small.json") }`}},
		"a folder to work in":              {kind: moduleKind, files: []string{mainFile, `locals { x = "${path.module}/../.." }`}},
		"a description":                    {kind: moduleKind, files: []string{mainFile, `output "x" { description = "../../data" }`}},
		"a string that may be a path": {
			kind: moduleKind, files: []string{mainFile, `resource "a" "x" { chart = "../../scripts" }`}, possible: `add "scripts" to include`,
		},
		"a path that only a run knows": {
			kind: moduleKind, files: []string{mainFile, `locals { x = fileexists(var.size) }`}, possible: "cannot tell where",
		},
		"a var file beside a shared root": {
			kind: sharedKind, certain: `Add "stacks/thing/prod.tfvars"`,
			files: []string{mainFile, `locals { x = fileset(path.module, "*.tfvars") }`, "stacks/thing/prod.tfvars", ""},
		},
		"the backend's file": {
			kind: moduleKind, files: []string{mainFile, `locals { x = fileset(path.module, "*.tf") }`}, possible: "zz_sutler_override.tf",
		},
		"a large file that is read": {
			kind: withData, certain: "filter=lfs",
			files: []string{mainFile, `locals { x = file("../../data/small.json") }`, ".gitattributes", "small.json filter=lfs -text"},
		},
		"a large file that is not": {kind: withData, files: []string{".gitattributes", "small.json filter=lfs -text"}, possible: "filter=lfs"},
		"a path out of a linked module": {
			kind: moduleKind, certain: "leads to vendor/util in a checkout",
			files: []string{
				mainFile, `module "m" { source = "../lib" }`, "stacks/lib", "-> ../vendor/lib",
				"vendor/lib/main.tf", `module "u" { source = "../util" }`,
				"vendor/util/main.tf", "", "stacks/util/main.tf", "",
			},
		},
		"a path from the root, in a linked module": {
			kind: moduleKind,
			files: []string{
				mainFile, `module "m" { source = "../lib" }`, "stacks/lib", "-> ../vendor/lib", "stacks/thing/x.txt", "",
				"vendor/lib/main.tf", `locals { x = [file("${path.root}/x.txt"), file("x.txt")] }`,
			},
		},
		"a file beside a linked module": {
			kind: moduleKind, certain: "leads to vendor/x.txt in a checkout",
			files: []string{
				mainFile, `module "m" { source = "../lib" }`, "stacks/lib", "-> ../vendor/lib", "vendor/x.txt", "",
				"vendor/lib/main.tf", `locals { x = file("${path.module}/../x.txt") }`,
			},
		},
		"a path with the variable of a loop": {
			kind: moduleKind, certain: `Add "data"`,
			files: []string{mainFile, `locals { x = [for n in ["mall"] : file("${path.module}/../../data/s${n}.json")] }`, "data/some.json", ""},
		},
		"a read that the platform team has switched off": {
			kind: moduleKind,
			files: []string{
				"environments/dev/thing.tfvars", `size = "large"`,
				mainFile, `locals { x = var.size == "small" ? file("../../data/small.json") : "" }
resource "a" "x" {
  count = var.size == "small" ? 1 : 0
  text  = file("../../data/small.json")
}`,
			},
		},
		"a read that a requester can switch on": {
			kind: moduleKind, certain: `Add "data/large.json"`,
			files: []string{mainFile, `locals { x = var.size == "large" ? file("../../data/large.json") : "" }`},
		},
		"a read that only Terraform makes": {
			kind: moduleKind, certain: "main.tf:1: This reads data/small.json", possible: "The form follows stacks/thing/main.tofu",
			files: []string{mainFile, `locals { x = file("../../data/small.json") }`, "stacks/thing/main.tofu", `variable "extra" {}`},
		},
		"a source that a requester chooses": {
			kind: moduleKind, files: []string{mainFile, `module "m" { source = var.size }`}, certain: "a requester could choose what code runs",
		},
		"a source that the platform team chooses": {
			kind: moduleKind, files: []string{mainFile, `module "m" { source = var.size }`, "environments/dev/thing.tfvars", `size = "a/b/c"`},
		},
	} {
		t.Run(name, func(t *testing.T) { expectDifferences(t, thingRepo(tt.kind, tt.files...), tt.certain, tt.possible) })
	}
}

func TestEveryModuleThatAComputedSourceMayNameIsLaidOut(t *testing.T) {
	root := thingRoot(t, thingRepo(moduleKind, mainFile, `module "m" { source = "../impl-${var.size}" }`,
		"stacks/impl-small/main.tf", `module "again" { source = "../impl-small" }`, "stacks/impl-large/main.tf", "", "stacks/other/main.tf", ""))
	want := []string{"stacks/impl-large", "stacks/impl-small", "stacks/thing"}
	if got := slices.Sorted(slices.Values(root.Code.Dirs)); !slices.Equal(got, want) || root.Reach != "" {
		t.Errorf("the code is in %v and reaches %q, want %v", got, root.Reach, want)
	}
}

func TestIncludedFilesAreInputsButTheResourcesOwnValuesAreNot(t *testing.T) {
	ring, err := keys.New(make([]byte, keys.Size))
	if err != nil {
		t.Fatal(err)
	}
	kind := strings.Replace(withData, `"data"`, `"data", "environments"`, 1)
	inputs := func(more ...string) string {
		return thingRoot(t, thingRepo(kind, append([]string{ownValues, ""}, more...)...)).Inputs(ring)
	}
	before := inputs()
	if inputs("data/new.json", "{}") == before {
		t.Error("a new included file leaves the inputs as they were")
	}
	if inputs(ownValues, `size = "large"`) != before {
		t.Error("the resource's own values change its inputs")
	}
}

func TestTheRootIsLaidOutWithTheLineEndsOfACheckout(t *testing.T) {
	root := thingRoot(t, thingRepo(withData, ".gitattributes", "*.ps1 text eol=crlf", "data/boot.ps1", "a\nb\n"))
	spec, err := root.AsCommitted()
	if got := string(spec.Files["data/boot.ps1"].Content); err != nil || got != "a\r\nb\r\n" {
		t.Errorf("the script is %q (%v) among %v", got, err, slices.Collect(maps.Keys(spec.Files)))
	}
}

func TestThePlainCommandsGiveTheIdentityWhereGitDoesNot(t *testing.T) {
	const flag = " -var-file=../../" + ownValues
	for values, want := range map[string]string{
		`name = "one"`:   "tofu init" + flag + "\ntofu plan" + flag + "\n",
		`name = "other"`: "tofu plan" + flag + " -var-file=sutler.tfvars\n",
		``:               "name = \"one\"\nEND_OF_IDENTITY\n",
	} {
		if got := thingRoot(t, thingRepo(moduleKind, ownValues, values)).PlainCommands("tofu"); !strings.Contains(got, want) {
			t.Errorf("with %q the commands are\n%s\nwant %q", values, got, want)
		}
	}
}

func TestADefaultWithTheLineEndsOfACheckoutIsNotTakenForAnotherValue(t *testing.T) {
	form := thingRoot(t, thingRepo(moduleKind, mainFile, "variable \"banner\" {\ntype = string\ndefault = <<EOT\na\nEOT\n}")).Form
	for read, want := range map[string]int{`"a\n"`: 0, `"a\r\n"`: 0, `"b\r\n"`: 1} {
		if got := form.MisreadDefaults(nil, map[string]json.RawMessage{"banner": json.RawMessage(read)}); len(got) != want {
			t.Errorf("where the engine reads %s, the misread fields are %q", read, got)
		}
	}
}
