package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

type backendFile struct {
	Backend struct {
		Type     string         `hcl:"type,label"`
		Settings hcl.Attributes `hcl:",remain"`
	} `hcl:"backend,block"`
}

// readBackend returns nil where the environment configures no backend.
func readBackend(repo fs.FS, environment string) (*backendFile, error) {
	name := layout.Backend(environment)
	src, err := readOptional(repo, name)
	if err != nil || src == nil {
		return nil, err
	}
	var file backendFile
	return &file, decodeFile(name, src, &file)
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
	if other, _ := file.render(root + "-other"); other == block {
		return "", fmt.Errorf(`%s: every resource would share one state; put ${root} in the key, as in key = "${root}.tfstate"`, name)
	}
	if settings := file.Backend.Settings; file.Backend.Type == "s3" && settings["dynamodb_table"] == nil && !isTrue(settings["use_lockfile"]) {
		return "", fmt.Errorf("%s: the state would not be locked; add use_lockfile = true", name)
	}
	return block, nil
}

func isTrue(attr *hcl.Attribute) bool {
	if attr == nil {
		return false
	}
	value, ok := known(new(scope).evaluate(attr.Expr), cty.Bool)
	return ok && value.True()
}

func (f backendFile) values(root request.RootID) (map[string]cty.Value, error) {
	ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"root": cty.StringVal(string(root))}}
	values, budget := map[string]cty.Value{}, bounded.NewBudget(nil)
	for _, name := range slices.Sorted(maps.Keys(f.Backend.Settings)) {
		value, diags := budget.Evaluate(f.Backend.Settings[name].Expr, ctx)
		if diags.HasErrors() {
			return nil, diags
		}
		values[name] = value
	}
	return values, nil
}

func (f backendFile) render(root request.RootID) (string, error) {
	values, err := f.values(root)
	var b strings.Builder
	fmt.Fprintf(&b, "terraform {\nbackend %s {\n", tfvars.Literal(cty.StringVal(f.Backend.Type)))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&b, "%s = %s\n", name, tfvars.Literal(values[name]))
	}
	return string(hclwrite.Format([]byte(b.String() + "}\n}\n"))), err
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
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool { return !slices.Contains(locators[file.Backend.Type], name) })
	return file.Backend.Type, cty.ObjectVal(values), err
}
