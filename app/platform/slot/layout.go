package slot

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// maxDepth ends the walk of a directory that links to its own parent.
const maxDepth = 32

// Layout is what a root's work directory holds, apart from the resource's own values.
type Layout struct {
	// Spec's VarFiles are in order of rising precedence.
	runner.Spec
	// Identity is the var file among them in which Sutler names the resource, or "". It is not in git.
	Identity string
	// Pinned is the engine that the root has to be run with, and Preferred the one that its required_version asks for.
	// The zero Engine takes any.
	Pinned, Preferred sharedroot.Engine
	// Block names the place in sutler.hcl that configures the root. It starts with "in".
	Block string

	// The rest goes into digests that are stored, and so must not change for a root that has not.

	// State says where the state is. It is "" for the built-in backend.
	State string
	// BuiltInKey tells the root's built-in state from another that the same resource could have.
	BuiltInKey []string
	// Sealed replaces, by file name, the content that an approval is for. It leaves out what neighbours change.
	Sealed map[string]string
	// SealedAlso is whatever else decides a plan.
	SealedAlso []string
}

// AddTree adds a file, or a directory less what skip, which may be nil, picks from under it.
func (l *Layout) AddTree(files fs.FS, top string, skip func(path string, isDir bool) bool) error {
	if l.Files == nil {
		l.Files = map[string]runner.File{}
	}
	return fs.WalkDir(files, top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch skipped := path != top && skip != nil && skip(path, entry.IsDir()); {
		case strings.Count(path, "/") > maxDepth:
			return fmt.Errorf("%s nests too deep; look for a symbolic link to a parent directory", top)
		case entry.IsDir() && (skipped || entry.Name() == ".terraform"):
			return fs.SkipDir
		case entry.IsDir() || skipped:
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(files, path)
		l.Files[path] = runner.File{Content: content, Executable: info.Mode()&0o100 != 0}
		return err
	})
}

// Include adds the files and directories that a kind names with include.
func (l *Layout) Include(files fs.FS, kind string, names []string) error {
	for _, name := range names {
		if err := l.AddTree(files, name, nil); err != nil {
			return fmt.Errorf("include %q of kind %q in sutler.hcl: %w", name, kind, err)
		}
	}
	return nil
}

// ReadFile returns what a file holds in a tree.
func ReadFile(files fs.FS, name string) (request.Content, error) {
	text, err := fs.ReadFile(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return request.Content{}, nil
	}
	if err != nil {
		return request.Content{}, fmt.Errorf("read the slot: %w", err)
	}
	return request.Holding(string(text)), nil
}
