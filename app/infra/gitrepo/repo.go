// Package gitrepo is a bare git repository on this host: trees to read, commits to write, and
// refs that move by compare-and-set. It is the one home of go-git.
package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Main is the protected branch.
const Main = "main"

// Repo is safe for concurrent use, also beside the git program.
type Repo struct {
	dir string
	// mu guards storage, which go-git does not.
	mu      sync.Mutex
	storage *filesystem.Storage
	// directories and smallFiles are caches, since go-git opens an object's file, and decodes it, at every read.
	directories *lru.Cache[plumbing.Hash, []object.TreeEntry]
	smallFiles  *lru.Cache[plumbing.Hash, []byte]
	// parents holds each commit's first parent, since main's line is walked again for every open request.
	parents *lru.Cache[plumbing.Hash, plumbing.Hash]
	// unmerged holds, by a branch's head, a commit of main that is known not to have it.
	unmerged *lru.Cache[string, plumbing.Hash]
}

// smallFile is the size, in bytes, up to which files are kept in memory.
const smallFile = 16 << 10

func newRepo(dir string) *Repo {
	r := &Repo{dir: dir, storage: newStorage(dir)}
	// Each fails only for a size below 1.
	r.directories, _ = lru.New[plumbing.Hash, []object.TreeEntry](256)
	r.smallFiles, _ = lru.New[plumbing.Hash, []byte](512)
	r.parents, _ = lru.New[plumbing.Hash, plumbing.Hash](1 << 16)
	r.unmerged, _ = lru.New[string, plumbing.Hash](4096)
	return r
}

// Open opens the bare repository in dir. The error wraps fs.ErrNotExist if there is none.
func Open(dir string) (*Repo, error) {
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		return nil, fmt.Errorf("open the repository: %w", err)
	}
	return newRepo(dir), nil
}

func newStorage(dir string) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRU(2*cache.MiByte))
}

// Dir is where the repository is, for `git clone`.
func (r *Repo) Dir() string { return r.dir }

// locked runs read with the storage to itself. go-git remembers which packs there are, and a
// person's push or gc changes that, so after a missing object read runs once more on a fresh storage.
func locked[T any](r *Repo, read func() (T, error)) (T, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	result, err := read()
	_, fileGone := errors.AsType[*fs.PathError](err)
	if fileGone || errors.Is(err, plumbing.ErrObjectNotFound) || errors.Is(err, dotgit.ErrPackfileNotFound) {
		r.storage = newStorage(r.dir)
		return read()
	}
	return result, err
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
