package catalog

import (
	"io/fs"
	"slices"
	"strings"
)

// Found is a root module in a repo that Sutler has not been told of.
type Found struct {
	Dir string
	// Maps are its variables that could be shared maps, and Outputs all its outputs.
	Maps, Outputs []string
	HasBackend    bool
	// Unreadable says why nothing else is known of it, or is nil.
	Unreadable error
}

// Survey finds the modules that no other one calls.
func Survey(repo fs.FS) (roots []Found, err error) {
	var called []string
	err = fs.WalkDir(repo, ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case dir != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !IsModule(repo, dir):
			return nil
		}
		found := Found{Dir: dir}
		m, unreadable := loadModule(repo, dir)
		if found.Unreadable = unreadable; m != nil {
			found.HasBackend = m.backend != ""
			for _, c := range m.calls {
				called = append(called, c.dir)
			}
			for _, v := range m.variables {
				if holdsEntries(v) {
					found.Maps = append(found.Maps, v.name)
				}
			}
			for name := range m.outputs {
				found.Outputs = append(found.Outputs, name)
			}
		}
		roots = append(roots, found)
		return nil
	})
	return slices.DeleteFunc(roots, func(root Found) bool { return slices.Contains(called, root.Dir) }), err
}
