package catalog

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// maxUses bounds how many module calls of one root are followed with their own arguments. Past it, each module is followed once.
const maxUses = 500

// Code is where the code of a root lies.
type Code struct {
	// Dirs are the root's directory and those of all the modules that it reaches in the repo.
	Dirs []string
	// Reach says how the code would call out of the host without any provider, or is "".
	Reach string
	// Faults are the module calls that Sutler will not run, each with its reason and what to do.
	Faults []string

	repo    fs.FS
	form    *Form
	modules map[string]*module
	uses    []*moduleUse
}

// ReadCode follows the calls of the root module, also those whose source is computed from variables and locals.
func (f *Form) ReadCode(repo fs.FS) (*Code, error) {
	m, _ := f.root()
	code := &Code{Dirs: []string{f.dir}, repo: repo, form: f, modules: map[string]*module{f.dir: m}}
	code.uses = []*moduleUse{{form: f, dir: f.dir, module: m}}
	for i := 0; i < len(code.uses); i++ {
		use := code.uses[i]
		if use.module.reach != "" {
			code.Reach = use.dir + " " + use.module.reach
		}
		for _, c := range use.module.calls {
			if err := code.follow(use, c); err != nil {
				return nil, err
			}
		}
	}
	return code, nil
}

// Files lists the source files of all its modules.
func (c *Code) Files() []string {
	var names []string
	for _, dir := range slices.Sorted(maps.Keys(c.modules)) {
		names = append(names, c.modules[dir].files...)
	}
	return names
}

func (c *Code) follow(caller *moduleUse, called call) error {
	for _, source := range caller.spellings(called.source) {
		if !isLocalSource(source) {
			c.noteFetched(caller, called, source)
			continue
		}
		dirs, err := c.calledDirs(caller, source)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			if err := c.enter(caller, called, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func isLocalSource(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// noteFetched refuses a source that a requester could point at code of their own.
func (c *Code) noteFetched(caller *moduleUse, called call, source string) {
	c.Reach = caller.dir + " fetches the module " + called.name
	if !strings.Contains(source, unknownPart) {
		return
	}
	for _, name := range caller.rootVariables(called.source) {
		if c.form.requesterSets(name) {
			c.fault("%s: The source of module %q depends on var.%s, so a requester could choose what code runs. "+
				"Start the source with ./ or ../, or use a variable that only the platform team sets.", place(called.source), called.name, name)
		}
	}
}

func (c *Code) fault(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Faults, text) {
		c.Faults = append(c.Faults, text)
	}
}

func place(expr hcl.Expression) string {
	return fmt.Sprintf("%s:%d", expr.Range().Filename, expr.Range().Start.Line)
}

// calledDirs gives every module that fits a source of which only a part is known.
func (c *Code) calledDirs(caller *moduleUse, source string) ([]string, error) {
	dir := path.Join(caller.dir, source)
	if !fs.ValidPath(dir) {
		return nil, fmt.Errorf("module %s calls %s, which is outside the repo", caller.dir, Glob(dir))
	}
	if !strings.Contains(dir, unknownPart) {
		return []string{dir}, nil
	}
	dirs, err := doublestar.Glob(c.repo, Glob(dir))
	if err != nil {
		return nil, fmt.Errorf("find the modules that %s calls: %w", caller.dir, err)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !IsModule(c.repo, dir) }), nil
}

func (c *Code) enter(caller *moduleUse, called call, dir string) error {
	if fault := crossesLink(c.repo, caller.dir, dir); fault != "" {
		c.fault("%s: %s", place(called.source), fault)
		return nil
	}
	m, seen := c.modules[dir]
	if seen && (len(c.uses) >= maxUses || caller.isInside(dir)) {
		return nil
	}
	if !seen {
		var err error
		m, err = loadModule(c.repo, dir)
		if err != nil {
			return err
		}
		c.modules[dir] = m
		c.Dirs = append(c.Dirs, dir)
	}
	c.uses = append(c.uses, &moduleUse{form: c.form, dir: dir, module: m, caller: caller, arguments: called.arguments})
	return nil
}

// moduleUse is the root module, or a module as one call uses it. It knows the values that no request can change.
type moduleUse struct {
	form   *Form
	dir    string
	module *module
	// caller and arguments are nil for the root.
	caller    *moduleUse
	arguments map[string]hcl.Expression
	// values is made when it is first needed.
	values *frame
}

// isInside reports whether the module in dir is this one, or one of its callers.
func (u *moduleUse) isInside(dir string) bool {
	return u != nil && (u.dir == dir || u.caller.isInside(dir))
}

// rootVariables names the root's variables that expr depends on.
func (u *moduleUse) rootVariables(exprs ...hcl.Expression) []string {
	names := u.module.reads(exprs...)
	if u.caller == nil {
		return names
	}
	var arguments []hcl.Expression
	for _, name := range names {
		if argument := u.arguments[name]; argument != nil {
			arguments = append(arguments, argument)
		}
	}
	return u.caller.rootVariables(arguments...)
}

func (u *moduleUse) evaluate(expr hcl.Expression) cty.Value {
	if u.values == nil {
		workspace := ""
		if u.form.Shared != nil {
			workspace = u.form.Shared.Workspace
		}
		_, committed := u.form.root()
		valueOf := func(v *variable) cty.Value { return u.variable(v, committed) }
		u.values = newFrame(u.module, cty.StringVal(cmp.Or(workspace, "default")), valueOf)
		u.values.known["path.module"] = cty.StringVal(relativePath(u.form.dir, u.dir))
		u.values.known["path.root"] = cty.StringVal(".")
		u.values.known["path.cwd"] = cty.StringVal(path.Join(repoTop, u.form.dir))
	}
	return u.values.evaluate(expr, nil)
}

func (u *moduleUse) variable(v *variable, committed map[string]cty.Value) cty.Value {
	switch {
	case v.secret, u.caller == nil && u.form.requesterSets(v.name):
		return cty.DynamicVal
	case u.caller == nil:
		return v.resolve(committed[v.name])
	case u.arguments[v.name] != nil:
		return v.resolve(u.caller.evaluate(native(u.arguments[v.name])))
	}
	return v.resolve(cty.NilVal)
}
