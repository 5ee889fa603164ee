package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// Adoption is what Sutler could do with a repo that has Terraform code already.
type Adoption struct {
	Maps []Map
	// Modules are the directories of roots with no map in a var file. Each could be a kind of its own.
	Modules []string
	// Skipped says what was found and cannot be used.
	Skipped []string
}

// Map is one shared block. Its files are relative to Root.
type Map struct {
	Kind, Environment, Root, File, Variable, Output string
	VarFiles                                        []string
	Workspace, BackendConfig                        string
}

// Adopt looks through a repo. It is nil if that has no Terraform code.
func Adopt(repo fs.FS) (*Adoption, error) {
	roots, err := catalog.Survey(repo)
	if err != nil || len(roots) == 0 {
		return nil, err
	}
	a := &Adoption{}
	for _, root := range roots {
		before := len(a.Maps) + len(a.Skipped)
		if root.Unreadable != nil {
			a.Skipped = append(a.Skipped, root.Unreadable.Error())
		} else if err := a.addRoot(repo, root); err != nil {
			return nil, err
		}
		if len(a.Maps)+len(a.Skipped) == before && root.Dir != "." {
			a.Modules = append(a.Modules, root.Dir)
		}
	}
	return a, nil
}

// besides lists the files in a root, and in those of its directories that are no modules, relative to it.
func besides(repo fs.FS, dir string) (names []string, err error) {
	err = fs.WalkDir(repo, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		case name != dir && (strings.HasPrefix(entry.Name(), ".") || catalog.IsModule(repo, name)):
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

var (
	varFile    = regexp.MustCompile(`(\.auto)?\.tfvars(\.json)?$`)
	autoLoaded = regexp.MustCompile(`^(terraform|[^/]*\.auto)\.tfvars(\.json)?$`)
	common     = regexp.MustCompile(`(^|/)(common|globals?|shared|base|defaults?)\.tfvars(\.json)?$`)
	backend    = regexp.MustCompile(`\.tfbackend$|backend.*\.(hcl|conf|config|tfvars)$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	stages     = strings.Fields("dev development test testing qa uat stage staging preprod prod production prd sandbox")
)

func (a *Adoption) addRoot(repo fs.FS, root catalog.Found) error {
	names, err := besides(repo, root.Dir)
	first := len(a.Maps)
	for _, name := range names {
		if !varFile.MatchString(name) || len(root.Maps) == 0 {
			continue
		}
		src, err := fs.ReadFile(repo, path.Join(root.Dir, name))
		if err != nil {
			return err
		}
		file, err := tfvars.Read(path.Join(root.Dir, name), string(src))
		if err != nil {
			a.Skipped = append(a.Skipped, err.Error())
			continue
		}
		for _, variable := range root.Maps {
			if entries, err := file.Map(variable); err != nil {
				a.Skipped = append(a.Skipped, err.Error())
			} else if entries.Vacancy != tfvars.Unset {
				a.add(Map{Environment: environmentOf(root.Dir, name), Root: root.Dir, File: name, Variable: variable}, root)
			}
		}
	}
	guessSettings(a.Maps[first:], names, root.HasBackend)
	return err
}

func (a *Adoption) add(m Map, root catalog.Found) {
	if slices.Contains(root.Outputs, m.Variable) {
		m.Output = m.Variable
	}
	for _, name := range []string{m.Variable, path.Base(m.Root) + "-" + m.Variable} {
		if m.Kind = slug(name); !slices.ContainsFunc(a.Maps, func(other Map) bool { return other.Kind == m.Kind && other.Environment == m.Environment }) {
			a.Maps = append(a.Maps, m)
			return
		}
	}
	a.Skipped = append(a.Skipped, fmt.Sprintf("%s: there is a kind for %s in %s already; give this one a kind by hand", path.Join(m.Root, m.File), m.Variable, m.Environment))
}

// guessSettings works out how the platform team runs one root, from the names of the files beside it.
func guessSettings(maps []Map, names []string, hasBackend bool) {
	several := slices.ContainsFunc(maps, func(m Map) bool { return m.Environment != maps[0].Environment })
	for i := range maps {
		m := &maps[i]
		var shared, own []string
		for _, name := range names {
			ours := slices.Contains(words(name), m.Environment)
			switch {
			case backend.MatchString(name):
				if hasBackend && (ours || m.BackendConfig == "" && !slices.ContainsFunc(words(name), isStage)) {
					m.BackendConfig = name
				}
			case autoLoaded.MatchString(name):
			case common.MatchString(name) && (ours || !slices.ContainsFunc(words(name), isStage)):
				shared = append(shared, name)
			case varFile.MatchString(name) && (ours || slices.ContainsFunc(maps, func(other Map) bool { return other.File == name && other.Environment == m.Environment })):
				own = append(own, name)
			}
		}
		if all := slices.Concat(shared, own); len(all) > 0 && !slices.Equal(all, []string{m.File}) {
			m.VarFiles = all
		}
		if hasBackend && several && !slices.Contains(words(m.BackendConfig), m.Environment) {
			m.Workspace = m.Environment
		}
	}
}

func words(name string) []string { return separators.Split(strings.ToLower(name), -1) }

func isStage(word string) bool { return slices.Contains(stages, word) }

// environmentOf takes the last usual word for one in the file's path, or else the file's own name.
func environmentOf(root, file string) string {
	for _, word := range slices.Backward(words(path.Join(root, file))) {
		if isStage(word) {
			return word
		}
	}
	if autoLoaded.MatchString(file) {
		return "main"
	}
	return slug(varFile.ReplaceAllString(path.Base(file), ""))
}

func slug(text string) string {
	return request.NameOfKey(cmp.Or(strings.Trim(separators.ReplaceAllString(strings.ToLower(text), "-"), "-"), "main"))
}
