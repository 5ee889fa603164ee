// Package scaffold writes a new platform repo, with the production modules, or proposes settings for one that exists.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/modules"
)

//go:embed files
var settings embed.FS

// Files maps paths in the repo to their content.
type Files map[string][]byte

// Default returns the files of a new platform repo.
func Default() (Files, error) {
	files := Files{}
	return files, errors.Join(files.Add(settings, "files", "."), files.Add(modules.FS, ".", "modules"))
}

// Add copies the directory from of source into the directory to of the repo. It replaces files of the same name.
func (f Files) Add(source fs.FS, from, to string) error {
	tree, err := fs.Sub(source, from)
	if err != nil {
		return err
	}
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		f[path.Join(to, name)], err = fs.ReadFile(tree, name)
		return err
	})
}

// Write writes the files into dir. It writes nothing if any of them is there already. A dir that
// was empty becomes a git repository with them as its first commit, which committed reports.
func (f Files) Write(dir string, now time.Time) (committed bool, err error) {
	present, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		file := filepath.Join(dir, name)
		if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("%s already exists, so nothing was written. Move it away, or choose an empty directory", file)
		}
	}
	for _, name := range names {
		if err := writeSource(filepath.Join(dir, name), f[name]); err != nil {
			return false, err
		}
	}
	if len(present) > 0 {
		return false, nil
	}
	return true, gitrepo.InitAndCommit(dir, gitrepo.CommitInfo{Message: "Start the platform repo\n", At: now})
}

// writeSource writes a source file, whose mode the user's umask governs as it does any other's.
func writeSource(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil { //nolint:gosec // The umask applies.
		return err
	}
	return os.WriteFile(file, content, 0o666) //nolint:gosec // The umask applies.
}
