package tfmodule

import (
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Root is a root module as the engine is run on it.
type Root struct {
	// Dir is the module's directory in the repo.
	Dir    string
	Module *Module
	// Workspace is "" for the default one.
	Workspace string
	// Values are what the var files in the repo set.
	Values tfvars.Values
	// Requested names the variables whose values a request can choose, so that nothing may be concluded from them.
	Requested []string
}

func (r *Root) isRequested(name string) bool { return slices.Contains(r.Requested, name) }

// checkedAt finds the place of a rule in the engine's report of it.
var checkedAt = regexp.MustCompile(`validation rule at\s+(\S+):(\d+),`)

// Reports says whether the detail of one of the engine's errors is about that rule of the root.
func (r *Root) Reports(detail string, rule Rule) bool {
	at := checkedAt.FindStringSubmatch(detail)
	return at != nil && rule.Range.Filename == repofile.Join(r.Dir, at[1]) && strconv.Itoa(rule.Range.Start.Line) == at[2]
}

// moduleUse is the root module, or a module as one call uses it. It knows the values that no request can change.
type moduleUse struct {
	root   *Root
	dir    string
	module *Module
	// caller and arguments are nil for the root.
	caller    *moduleUse
	arguments map[string]hcl.Expression
	// instance is made when it is first needed.
	instance *Instance
}

// isInside reports whether the module in dir is this one, or one of its callers.
func (u *moduleUse) isInside(dir string) bool {
	return u != nil && (u.dir == dir || u.caller.isInside(dir))
}

// rootVariables names the root's variables that exprs depend on.
func (u *moduleUse) rootVariables(exprs ...hcl.Expression) []string {
	names := u.module.VariablesRead(exprs...)
	if u.caller == nil {
		return names
	}
	return u.caller.rootVariables(Block{Arguments: u.arguments}.ArgumentsFor(names)...)
}

func (u *moduleUse) evaluate(expr hcl.Expression) cty.Value {
	if u.instance == nil {
		u.instance = NewInstance(u.module, u.root.Workspace, u.valueOf)
		u.instance.known["path.module"] = cty.StringVal(relativePath(u.root.Dir, u.dir))
		u.instance.known["path.root"] = cty.StringVal(".")
		u.instance.known["path.cwd"] = cty.StringVal(path.Join(repoTop, u.root.Dir))
	}
	return u.instance.evaluate(expr, nil)
}

func (u *moduleUse) valueOf(v *Variable) cty.Value {
	switch {
	case v.Secret, u.caller == nil && u.root.isRequested(v.Name):
		return cty.DynamicVal
	case u.caller == nil:
		return v.Resolve(u.root.Values[v.Name])
	case u.arguments[v.Name] != nil:
		return v.Resolve(u.caller.evaluate(native(u.arguments[v.Name])))
	}
	return v.Resolve(cty.NilVal)
}
