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

	"github.com/sutler-portal/sutler/app/layout"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/tfvars"
)

type backendFile struct {
	Backend struct {
		Type     string         `hcl:"type,label"`
		Settings hcl.Attributes `hcl:",remain"`
	} `hcl:"backend,block"`
}

// Backend returns the terraform block that keeps a root's state in its environment's backend, or
// "" where the environment configures none.
func Backend(repo fs.FS, environment string, root request.RootID) (string, error) {
	name := layout.Backend(environment)
	src, err := readOptional(repo, name)
	if err != nil || src == nil {
		return "", err
	}
	var file backendFile
	if err := decodeFile(name, src, &file); err != nil {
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
	value, ok := known(evaluate(attr.Expr, nil), cty.Bool)
	return ok && value.True()
}

func (f backendFile) render(root request.RootID) (string, error) {
	ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"root": cty.StringVal(string(root))}}
	var b strings.Builder
	fmt.Fprintf(&b, "terraform {\nbackend %s {\n", tfvars.Literal(cty.StringVal(f.Backend.Type)))
	for _, name := range slices.Sorted(maps.Keys(f.Backend.Settings)) {
		value, diags := f.Backend.Settings[name].Expr.Value(ctx)
		if diags.HasErrors() {
			return "", diags
		}
		fmt.Fprintf(&b, "%s = %s\n", name, tfvars.Literal(value))
	}
	return string(hclwrite.Format([]byte(b.String() + "}\n}\n"))), nil
}
