package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const maxLinks = 16

// ErrSubmodule is for a path that is a submodule, or lies in one.
var ErrSubmodule = errors.New("it is in a git submodule, which Sutler does not fetch; " +
	"commit its files to this repo, or give the module a git:: source")

// Tree returns a commit's files. Symbolic links read as what they point to, and one that leaves
// the repository is an error, so nothing read from here can reach the host's files.
func (r *Repo) Tree(commit string) (fs.FS, error) {
	c, err := locked(r, func() (*object.Commit, error) { return r.commit(commit) })
	if err != nil {
		return nil, fmt.Errorf("read commit %s: %w", commit, err)
	}
	return tree{repo: r, root: c.TreeHash}, nil
}

type tree struct {
	repo *Repo
	root plumbing.Hash
}

func (t tree) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	f, err := locked(t.repo, func() (*file, error) { return t.open(name) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

// ReadLink is the one way to tell a link from what it points to.
func (t tree) ReadLink(name string) (string, error) {
	return locked(t.repo, func() (string, error) {
		entry, err := t.repo.entry(t.root, strings.Split(name, "/"))
		if err != nil {
			return "", err
		}
		if entry.Mode != filemode.Symlink {
			return "", fs.ErrInvalid
		}
		target, err := t.repo.readBlob(entry.Hash)
		return string(target), err
	})
}

// Version names what is at a path, links followed. Two commits give the same name where it is the same file, or a directory with the same
// entries. It is "" where nothing can be read.
func (t tree) Version(name string) string {
	version, _ := locked(t.repo, func() (string, error) {
		entry, err := t.resolve(name)
		if err != nil {
			return "", err
		}
		return entry.Mode.String() + entry.Hash.String(), nil
	})
	return version
}

func (t tree) open(name string) (*file, error) {
	entry, err := t.resolve(name)
	if err != nil {
		return nil, err
	}
	f := &file{info: info{name: path.Base(name), mode: 0o644}, Reader: bytes.NewReader(nil)}
	if entry.Mode == filemode.Dir {
		f.info.mode = fs.ModeDir | 0o755
		dir, err := t.repo.directory(entry.Hash)
		if err != nil {
			return nil, err
		}
		for _, e := range dir {
			f.entries = append(f.entries, t.dirEntry(path.Join(name, e.Name), e))
		}
		return f, nil
	}
	if entry.Mode == filemode.Executable {
		f.info.mode = 0o755
	}
	content, err := t.repo.readBlob(entry.Hash)
	f.Reader, f.info.size = bytes.NewReader(content), int64(len(content))
	return f, err
}

func (t tree) dirEntry(name string, e object.TreeEntry) dirEntry {
	if e.Mode == filemode.Symlink {
		// A bad link is listed as a file, and fails when it is opened.
		e, _ = t.resolve(name)
	}
	return dirEntry{tree: t, path: name, dir: e.Mode == filemode.Dir}
}

// resolve looks a path up, and follows symbolic links as long as they stay in the repository.
func (t tree) resolve(name string) (object.TreeEntry, error) {
	parts := strings.Split(name, "/")
	for i, links := 0, 0; parts[0] != "."; i++ {
		entry, err := t.repo.entry(t.root, parts[:i+1])
		switch {
		case err != nil:
			return entry, err
		case entry.Hash.IsZero():
			return entry, fs.ErrNotExist
		case entry.Mode == filemode.Submodule:
			return entry, ErrSubmodule
		case entry.Mode != filemode.Symlink && i == len(parts)-1:
			return entry, nil
		case entry.Mode != filemode.Symlink:
			continue
		}
		target, err := t.repo.readBlob(entry.Hash)
		if err != nil {
			return entry, err
		}
		next := path.Join(slices.Concat(parts[:i], []string{string(target)}, parts[i+1:])...)
		if path.IsAbs(string(target)) || !fs.ValidPath(next) {
			return entry, errors.New("it is a symbolic link that leaves the repository")
		}
		links++
		if links > maxLinks {
			return entry, errors.New("too many symbolic links")
		}
		parts = strings.Split(next, "/")
		i = -1 // Start again from the top, along the link's target.
	}
	return object.TreeEntry{Mode: filemode.Dir, Hash: t.root}, nil
}

// entry looks a path up without following links. It is zero if the path is not there.
func (r *Repo) entry(root plumbing.Hash, path []string) (object.TreeEntry, error) {
	entry := object.TreeEntry{Mode: filemode.Dir, Hash: root}
	for _, name := range path {
		if entry.Mode != filemode.Dir {
			return object.TreeEntry{}, nil
		}
		dir, err := r.directory(entry.Hash)
		if err != nil {
			return object.TreeEntry{}, err
		}
		i := slices.IndexFunc(dir, func(e object.TreeEntry) bool { return e.Name == name })
		if i < 0 {
			return object.TreeEntry{}, nil
		}
		entry = dir[i]
	}
	return entry, nil
}

// directory returns a tree's entries, which the caller must not change.
func (r *Repo) directory(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if entries, found := r.directories.Get(hash); found {
		return entries, nil
	}
	dir, err := object.GetTree(r.storage, hash)
	if err != nil {
		return nil, err
	}
	r.directories.Add(hash, dir.Entries)
	return dir.Entries, nil
}

// readBlob returns bytes that the caller must not change.
func (r *Repo) readBlob(hash plumbing.Hash) ([]byte, error) {
	if content, found := r.smallFiles.Get(hash); found {
		return content, nil
	}
	b, err := object.GetBlob(r.storage, hash)
	if err != nil {
		return nil, err
	}
	reader, err := b.Reader()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(reader)
	if err := errors.Join(err, reader.Close()); err != nil {
		return content, err
	}
	if len(content) <= smallFile {
		r.smallFiles.Add(hash, slices.Clip(content))
	}
	return content, nil
}
