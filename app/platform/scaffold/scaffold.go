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
)

//go:embed files
var settings embed.FS

// Files maps paths in the repo to their content.
type Files map[string][]byte

// Default returns the files of a new platform repo, with teams and groups that are examples.
func Default() (Files, error) { return For(exampleCompany) }

// For returns the files of a new platform repo for that company.
func For(company Company) (Files, error) {
	files := Files{}
	if err := files.Add(settings, "files", "."); err != nil {
		return nil, err
	}
	if err := files.fillTemplates(company); err != nil {
		return nil, err
	}
	return files, files.addOffers(company)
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
	if err := f.CheckAbsent(dir); err != nil {
		return false, err
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if err := writeSource(filepath.Join(dir, name), f[name]); err != nil {
			return false, err
		}
	}
	if len(present) > 0 {
		return false, nil
	}
	return true, gitrepo.InitAndCommit(dir, gitrepo.CommitInfo{Message: "Start the platform repo\n", At: now})
}

// CheckAbsent fails if any of the files is in dir already.
func (f Files) CheckAbsent(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		file := filepath.Join(dir, name)
		if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s already exists, so nothing was written. Move it away, or choose an empty directory", file)
		}
	}
	return nil
}

// writeSource writes a source file, whose mode the user's umask governs as it does any other's.
func writeSource(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil { //nolint:gosec // The umask applies.
		return err
	}
	return os.WriteFile(file, content, 0o666) //nolint:gosec // The umask applies.
}
