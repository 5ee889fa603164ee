package tfmodule

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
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
	root    *Root
	modules map[string]*Module
	uses    []*moduleUse
}

// ReadCode follows the calls of the root module, also those whose source is computed from variables and locals.
func (r *Root) ReadCode(repo fs.FS) (*Code, error) {
	code := &Code{Dirs: []string{r.Dir}, repo: repo, root: r, modules: map[string]*Module{r.Dir: r.Module}}
	code.uses = []*moduleUse{{root: r, dir: r.Dir, module: r.Module}}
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
	for _, source := range caller.possibleTexts(called.source) {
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

// noteFetched records a call of a module from outside the repo. It refuses a source that a requester could point at their own code.
func (c *Code) noteFetched(caller *moduleUse, called call, source string) {
	c.Reach = caller.dir + " fetches the module " + called.name
	if !strings.Contains(source, unknownPart) {
		return
	}
	for _, name := range caller.rootVariables(called.source) {
		if c.root.isRequested(name) {
			c.addFault("%s: The source of module %q depends on var.%s, so a requester could choose what code runs. "+
				"Start the source with ./ or ../, or use a variable that only the platform team sets.",
				place(called.source), called.name, name)
		}
	}
}

func (c *Code) addFault(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Faults, text) {
		c.Faults = append(c.Faults, text)
	}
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

// enter adds the module in dir, as that call uses it, to those that are followed.
func (c *Code) enter(caller *moduleUse, called call, dir string) error {
	if fault := crossesLink(c.repo, caller.dir, dir); fault != "" {
		c.addFault("%s: %s", place(called.source), fault)
		return nil
	}
	m, seen := c.modules[dir]
	if seen && (len(c.uses) >= maxUses || caller.isInside(dir)) {
		return nil
	}
	if !seen {
		var err error
		m, err = Load(c.repo, dir)
		if err != nil {
			return err
		}
		c.modules[dir] = m
		c.Dirs = append(c.Dirs, dir)
	}
	c.uses = append(c.uses, &moduleUse{root: c.root, dir: dir, module: m, caller: caller, arguments: called.arguments})
	return nil
}
