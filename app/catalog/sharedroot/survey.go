package sharedroot

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// Candidate is a root module in a repo that Sutler has not been told of.
type Candidate struct {
	Dir string
	// Maps are its variables that could be shared maps, and Outputs all its outputs.
	Maps, Outputs []string
	HasBackend    bool
	// Unreadable says why nothing else is known of it, or is nil.
	Unreadable error
}

// Survey finds the modules of a repo that no other one calls.
func Survey(repo fs.FS) ([]Candidate, error) {
	var roots []Candidate
	var called []string
	err := fs.WalkDir(repo, ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case dir != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !tfmodule.IsModule(repo, dir):
			return nil
		}
		m, unreadable := tfmodule.Load(repo, dir)
		if unreadable != nil {
			roots = append(roots, Candidate{Dir: dir, Unreadable: unreadable})
		} else {
			roots = append(roots, describeCandidate(dir, m))
			called = append(called, m.CalledDirs()...)
		}
		return nil
	})
	return slices.DeleteFunc(roots, func(root Candidate) bool { return slices.Contains(called, root.Dir) }), err
}

func describeCandidate(dir string, m *tfmodule.Module) Candidate {
	c := Candidate{Dir: dir, HasBackend: m.Backend != "", Outputs: slices.Collect(maps.Keys(m.Outputs))}
	for _, v := range m.Variables {
		if holdsEntries(v) {
			c.Maps = append(c.Maps, v.Name)
		}
	}
	return c
}
