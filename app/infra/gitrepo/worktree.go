package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// WorkTree returns a directory as Tree would once all its changes were committed: without what git ignores, with links read as
// what they point to, and with submodules that cannot be read. The directory need not be a git repository.
func WorkTree(root *os.Root) (fs.FS, error) {
	w := &workTree{root: root, tracked: map[string]bool{}, submodules: map[string]bool{}, ignored: gitignore.NewMatcher(nil)}
	if err := w.readSubmodules(); err != nil {
		return nil, fmt.Errorf("read .gitmodules: %w", err)
	}
	w.readIndex()
	return w, nil
}

type workTree struct {
	root *os.Root
	// tracked holds the files in git's index, and the directories above them.
	tracked    map[string]bool
	submodules map[string]bool
	ignored    gitignore.Matcher
}

func (w *workTree) readSubmodules() error {
	text, err := w.root.ReadFile(".gitmodules")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	modules := config.NewModules()
	if err := modules.Unmarshal(text); err != nil {
		return err
	}
	for _, module := range modules.Submodules {
		w.submodules[path.Clean(module.Path)] = true
	}
	return nil
}

// readIndex leaves nothing ignored where there is no index that the library can read, since a tracked file is never ignored.
func (w *workTree) readIndex() {
	repo, err := git.PlainOpenWithOptions(w.root.Name(), &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return
	}
	index, err := repo.Storer.Index()
	if err != nil {
		return
	}
	for _, entry := range index.Entries {
		// The index has the last word over .gitmodules, which may still list a folder whose files have been committed since.
		for name := entry.Name; name != "."; name = path.Dir(name) {
			w.tracked[name] = true
			delete(w.submodules, name)
		}
		if entry.Mode == filemode.Submodule {
			w.submodules[entry.Name] = true
		}
	}
	patterns, _ := gitignore.ReadPatterns(osfs.New(w.root.Name()), nil) // It gives those that it could read.
	w.ignored = gitignore.NewMatcher(patterns)
}

// refusal says why a commit would not give the path, or is nil.
func (w *workTree) refusal(name string) error {
	parts := strings.Split(name, "/")
	for i := range parts {
		above := path.Join(parts[:i+1]...)
		if w.submodules[above] {
			return ErrSubmodule
		}
		if above == "." || w.tracked[above] {
			continue
		}
		if parts[i] == ".git" || w.isIgnored(parts[:i+1]) {
			return fs.ErrNotExist
		}
	}
	return nil
}

func (w *workTree) isIgnored(parts []string) bool {
	info, err := w.root.Lstat(path.Join(parts...))
	return err == nil && w.ignored.Match(parts, info.IsDir())
}

func (w *workTree) Open(name string) (fs.File, error) {
	if err := w.refusal(name); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return w.root.FS().Open(name)
}

// ReadLink is the one way to tell a link from what it points to.
func (w *workTree) ReadLink(name string) (string, error) { return w.root.Readlink(name) }

// ReadDir lists a submodule or a bad link as a file, which fails when it is opened.
func (w *workTree) ReadDir(dir string) ([]fs.DirEntry, error) {
	if err := w.refusal(dir); err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	entries, err := fs.ReadDir(w.root.FS(), dir)
	var listed []fs.DirEntry
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if errors.Is(w.refusal(name), fs.ErrNotExist) {
			continue
		}
		info, statErr := fs.Stat(w, name)
		listed = append(listed, dirEntry{tree: w, path: name, dir: statErr == nil && info.IsDir()})
	}
	return listed, err
}
