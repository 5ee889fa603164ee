package gitrepo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrConflict means that both sides changed one file.
var ErrConflict = errors.New("both sides changed the same file")

// Fork is a branch's work: the files that differ between Head and the point where it left main.
type Fork struct {
	Base  string
	Head  string
	Files []string
}

// Fork compares head with the newest commit that it shares with main.
func (r *Repo) Fork(main, head string) (Fork, error) {
	return locked(r, func() (Fork, error) {
		base, changes, err := r.fork(main, head)
		if err != nil {
			return Fork{}, fmt.Errorf("compare %s with main: %w", head, err)
		}
		fork := Fork{Base: base.String(), Head: head}
		for _, change := range changes {
			fork.Files = append(fork.Files, changedPath(change))
		}
		return fork, nil
	})
}

func (r *Repo) fork(main, head string) (plumbing.Hash, object.Changes, error) {
	ours, err := r.commit(main)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	theirs, err := r.commit(head)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	bases, err := theirs.MergeBase(ours)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	from, base := &object.Tree{}, plumbing.ZeroHash
	if len(bases) > 0 {
		base = bases[0].Hash
		if from, err = bases[0].Tree(); err != nil {
			return base, nil, err
		}
	}
	to, err := theirs.Tree()
	if err != nil {
		return base, nil, err
	}
	changes, err := object.DiffTree(from, to)
	return base, changes, err
}

func changedPath(change *object.Change) string {
	if change.To.Name != "" {
		return change.To.Name
	}
	return change.From.Name
}

// Merge writes a commit that joins head to main, file by file. It moves no branch.
func (r *Repo) Merge(main, head string, note Note) (string, error) {
	hash, err := locked(r, func() (plumbing.Hash, error) {
		_, changes, err := r.fork(main, head)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		ours, err := r.commit(main)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		tree := ours.TreeHash
		for _, change := range changes {
			path := strings.Split(changedPath(change), "/")
			now, err := r.entry(ours.TreeHash, path)
			if err != nil {
				return tree, err
			}
			if now.Hash != change.From.TreeEntry.Hash && now.Hash != change.To.TreeEntry.Hash {
				return tree, fmt.Errorf("%s: %w", changedPath(change), ErrConflict)
			}
			if tree, err = r.put(tree, path, change.To.TreeEntry); err != nil {
				return tree, err
			}
		}
		return r.storeCommit(tree, note, ours.Hash, plumbing.NewHash(head))
	})
	if err != nil {
		return "", fmt.Errorf("merge %s: %w", head, err)
	}
	return hash.String(), nil
}

// MergedBy returns the commit on main's own line that brought head into it, or "" if none did.
// It looks no further back than since, an earlier commit of main.
func (r *Repo) MergedBy(main, head, since string) (string, error) {
	return locked(r, func() (string, error) {
		var line []*object.Commit
		for hash := main; hash != since; {
			commit, err := r.commit(hash)
			if err != nil {
				return "", fmt.Errorf("look for %s in main: %w", head, err)
			}
			if line = append(line, commit); commit.NumParents() == 0 {
				break
			}
			hash = commit.ParentHashes[0].String()
		}
		// Oldest first, so that each commit is searched only for what it added.
		seen := map[plumbing.Hash]bool{plumbing.NewHash(since): true}
		for i := len(line) - 1; i >= 0; i-- {
			err := object.NewCommitPreorderIter(line[i], seen, nil).ForEach(func(c *object.Commit) error {
				seen[c.Hash] = true
				return nil
			})
			if err != nil {
				return "", fmt.Errorf("look for %s in main: %w", head, err)
			}
			if head != since && seen[plumbing.NewHash(head)] {
				return line[i].Hash.String(), nil
			}
		}
		return "", nil
	})
}

// Parent returns a commit's first parent.
func (r *Repo) Parent(commit string) (string, error) {
	return locked(r, func() (string, error) {
		c, err := r.commit(commit)
		if err == nil {
			c, err = c.Parent(0)
		}
		if err != nil {
			return "", fmt.Errorf("find the parent of %s: %w", commit, err)
		}
		return c.Hash.String(), nil
	})
}
