package gitrepo

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/sutler-portal/sutler/app/core/request"
)

// CommitInfo is a commit's message, author, committer and time. Unless it is signed, the same note, parent and content give the
// same commit.
type CommitInfo struct {
	Message string
	// Author is the committer if it has no name.
	Author    request.Person
	Committer Committer
	At        time.Time
}

// Commit writes a commit on top of parent that gives one file new content, or removes it. It moves
// no branch.
func (r *Repo) Commit(parent, file string, content request.Content, note CommitInfo) (string, error) {
	return r.CommitFiles(parent, map[string]request.Content{file: content}, note)
}

// CommitFiles is Commit for several files. merged are further parents, whose files it ignores.
func (r *Repo) CommitFiles(parent string, files map[string]request.Content, note CommitInfo, merged ...string) (string, error) {
	names := slices.Sorted(maps.Keys(files))
	hash, err := locked(r, func() (plumbing.Hash, error) {
		base, err := r.commit(parent)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		tree, parents := base.TreeHash, []plumbing.Hash{base.Hash}
		for _, name := range names {
			tree, err = r.putFile(tree, strings.Split(name, "/"), files[name])
			if err != nil {
				return plumbing.ZeroHash, err
			}
		}
		for _, other := range merged {
			parents = append(parents, plumbing.NewHash(other))
		}
		return r.storeCommit(tree, note, parents...)
	})
	if err != nil {
		return "", fmt.Errorf("commit %s: %w", strings.Join(names, " and "), err)
	}
	return hash.String(), nil
}

// putFile returns tree with that content at path. A file that is executable stays so.
func (r *Repo) putFile(tree plumbing.Hash, path []string, content request.Content) (plumbing.Hash, error) {
	entry := object.TreeEntry{Mode: filemode.Regular}
	if old, err := r.entry(tree, path); err == nil && old.Mode == filemode.Executable {
		entry.Mode = old.Mode
	}
	if content.Present {
		var err error
		entry.Hash, err = r.store(blob(content.Text))
		if err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return r.put(tree, path, entry)
}

func (r *Repo) commit(hash string) (*object.Commit, error) {
	return object.GetCommit(r.storage, plumbing.NewHash(hash))
}

// put returns tree with entry at path. A zero hash removes the path, and stands for an empty tree.
func (r *Repo) put(tree plumbing.Hash, path []string, entry object.TreeEntry) (plumbing.Hash, error) {
	var entries []object.TreeEntry
	if !tree.IsZero() {
		t, err := r.directory(tree)
		if err != nil {
			return tree, err
		}
		entries = slices.Clone(t)
	}
	var old object.TreeEntry
	if i := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == path[0] }); i >= 0 {
		old = entries[i]
		entries = slices.Delete(entries, i, i+1)
	}
	if len(path) > 1 {
		if !old.Hash.IsZero() && old.Mode != filemode.Dir {
			return tree, fmt.Errorf("%s is not a directory", path[0])
		}
		inner, err := r.put(old.Hash, path[1:], entry)
		if err != nil {
			return tree, err
		}
		entry = object.TreeEntry{Mode: filemode.Dir, Hash: inner}
	}
	entry.Name = path[0]
	if !entry.Hash.IsZero() {
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return r.store(&object.Tree{Entries: entries})
}

func (r *Repo) storeCommit(tree plumbing.Hash, note CommitInfo, parents ...plumbing.Hash) (plumbing.Hash, error) {
	commit := &object.Commit{Author: author(note), Committer: committer(note), Message: note.Message, TreeHash: tree, ParentHashes: parents}
	if err := note.Committer.sign(commit); err != nil {
		return plumbing.ZeroHash, err
	}
	return r.store(commit)
}

type encoder interface {
	Encode(plumbing.EncodedObject) error
}

type blob string

func (b blob) Encode(o plumbing.EncodedObject) error {
	o.SetType(plumbing.BlobObject)
	w, err := o.Writer()
	if err != nil {
		return err
	}
	if _, err := w.Write([]byte(b)); err != nil {
		return err
	}
	return w.Close()
}

func (r *Repo) store(e encoder) (plumbing.Hash, error) {
	o := r.storage.NewEncodedObject()
	if err := e.Encode(o); err != nil {
		return plumbing.ZeroHash, err
	}
	return r.write(o)
}

// write stores an object and syncs it to disk, so that no ref can outlast what it points to.
func (r *Repo) write(o plumbing.EncodedObject) (plumbing.Hash, error) {
	hash, err := r.storage.SetEncodedObject(o)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	dir := filepath.Join(r.dir, "objects", hash.String()[:2])
	if err := syncFile(filepath.Join(dir, hash.String()[2:])); err != nil {
		return plumbing.ZeroHash, err
	}
	return hash, syncFile(dir)
}
