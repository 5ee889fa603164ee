package settings

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// backendFile is an environment's backend.hcl as it is written.
type backendFile struct {
	Backend struct {
		Type     string         `hcl:"type,label"`
		Settings hcl.Attributes `hcl:",remain"`
	} `hcl:"backend,block"`
}

// readBackend reads an environment's backend.hcl. It returns nil where there is none.
func readBackend(repo fs.FS, environment string) (*backendFile, error) {
	name := layout.Backend(environment)
	src, err := repofile.ReadOptional(repo, name)
	if err != nil || src == nil {
		return nil, err
	}
	var file backendFile
	if err := repofile.Decode(name, src, &file); err != nil {
		return nil, err
	}
	return &file, nil
}

// Backend returns the terraform block that keeps a root's state in its environment's backend, or
// "" where the environment configures none.
func Backend(repo fs.FS, environment string, root request.RootID) (string, error) {
	name := layout.Backend(environment)
	file, err := readBackend(repo, environment)
	if err != nil || file == nil {
		return "", err
	}
	if file.Backend.Type == "local" {
		return "", fmt.Errorf("%s: a local backend would lose the state with the work directory; remove the file to use the built-in one", name)
	}
	block, err := file.render(root)
	if err != nil {
		return "", err
	}
	if other, err := file.render(root + "-other"); err == nil && other == block {
		return "", fmt.Errorf(`%s: every resource would share one state; put ${root} in the key, as in key = "${root}.tfstate"`, name)
	}
	if file.lacksLock() {
		return "", fmt.Errorf("%s: the state would not be locked; add use_lockfile = true", name)
	}
	return block, nil
}

// lacksLock reports an S3 backend without either kind of lock.
func (f *backendFile) lacksLock() bool {
	if f.Backend.Type != "s3" || f.Backend.Settings["dynamodb_table"] != nil {
		return false
	}
	lockfile := f.Backend.Settings["use_lockfile"]
	return lockfile == nil || !tfmodule.EmptyScope().IsTrue(lockfile.Expr)
}

// values evaluates the backend's settings for a root.
func (f *backendFile) values(root request.RootID) (map[string]cty.Value, error) {
	ctx := tfmodule.EvalContext(map[string]cty.Value{"root": cty.StringVal(string(root))})
	budget := bounded.NewBudget(nil)
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(f.Backend.Settings)) {
		value, diags := budget.Evaluate(f.Backend.Settings[name].Expr, ctx)
		if diags.HasErrors() {
			return nil, diags
		}
		values[name] = value
	}
	return values, nil
}

func (f *backendFile) render(root request.RootID) (string, error) {
	values, err := f.values(root)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "terraform {\nbackend %s {\n", tfvars.Literal(cty.StringVal(f.Backend.Type)))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&b, "%s = %s\n", name, tfvars.Literal(values[name]))
	}
	b.WriteString("}\n}\n")
	return string(hclwrite.Format([]byte(b.String()))), nil
}

// locators are the settings that say where a state is, and nothing of who may read it. The address of
// any other backend, such as pg or http, tends to hold a password.
var locators = map[string][]string{
	"s3": {
		"bucket", "key", "region", "endpoint", "endpoints", "use_path_style", "force_path_style",
		"skip_credentials_validation", "skip_metadata_api_check", "skip_region_validation", "skip_requesting_account_id", "skip_s3_checksum",
	},
	"gcs":     {"bucket", "prefix"},
	"azurerm": {"resource_group_name", "storage_account_name", "container_name", "key", "use_azuread_auth"},
}

// RemoteState returns the backend and config with which terraform_remote_state finds a root's state.
// The backend is "" where other code cannot be pointed at it.
func RemoteState(repo fs.FS, environment string, root request.RootID) (backend string, config cty.Value, err error) {
	file, err := readBackend(repo, environment)
	if err != nil || file == nil || locators[file.Backend.Type] == nil {
		return "", cty.NilVal, err
	}
	values, err := file.values(root)
	if err != nil {
		return "", cty.NilVal, err
	}
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool { return !slices.Contains(locators[file.Backend.Type], name) })
	return file.Backend.Type, cty.ObjectVal(values), nil
}
