package gitrepo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrConflict means that both sides changed one file.
var ErrConflict = errors.New("both sides changed the same file")

// Pruned reports that err is about an object that the repository does not have, such as one that git gc has dropped.
func Pruned(err error) bool { return errors.Is(err, plumbing.ErrObjectNotFound) }

// Fork is a branch's work: the files that differ between Head and the point where it left main.
type Fork struct {
	// Base is all zeros where the two have no commit in common.
	Base  string
	Head  string
	Files []string
	// AmbiguousBase is true unless the two have exactly one merge base. Git's merge may then change more than Files.
	AmbiguousBase bool
}

// Unrelated reports that the branch and main have no commit in common, as when main's history has been started anew.
func (f Fork) Unrelated() bool { return f.Base == plumbing.ZeroHash.String() }

// Fork compares head with the newest commit that it shares with main.
func (r *Repo) Fork(main, head string) (Fork, error) {
	return locked(r, func() (Fork, error) {
		fork, _, err := r.fork(main, head)
		if err != nil {
			return Fork{}, fmt.Errorf("compare %s with main: %w", head, err)
		}
		return fork, nil
	})
}

func (r *Repo) fork(main, head string) (Fork, object.Changes, error) {
	ours, err := r.commit(main)
	if err != nil {
		return Fork{}, nil, err
	}
	theirs, err := r.commit(head)
	if err != nil {
		return Fork{}, nil, err
	}
	bases, err := r.bases(ours, theirs)
	if err != nil {
		return Fork{}, nil, err
	}
	from, fork := &object.Tree{}, Fork{Base: plumbing.ZeroHash.String(), Head: head, AmbiguousBase: len(bases) != 1}
	if len(bases) > 0 {
		fork.Base = bases[0].Hash.String()
		from, err = bases[0].Tree()
		if err != nil {
			return fork, nil, err
		}
	}
	to, err := theirs.Tree()
	if err != nil {
		return fork, nil, err
	}
	changes, err := object.DiffTree(from, to)
	for _, change := range changes {
		fork.Files = append(fork.Files, changedPath(change))
	}
	return fork, changes, err
}

// bases returns the merge bases of main and head. go-git reads one side's whole history for that, so the usual case goes first:
// one commit on top of one that is on main's first-parent line.
func (r *Repo) bases(main, head *object.Commit) ([]*object.Commit, error) {
	if head.NumParents() != 1 {
		return head.MergeBase(main)
	}
	onLine := false
	_, err := r.firstParents(main.Hash, func(_ int, hash plumbing.Hash) bool {
		onLine = hash == head.ParentHashes[0]
		return onLine
	})
	if err != nil {
		return nil, err
	}
	merge, err := r.mergedBy(main.Hash.String(), head.Hash.String())
	switch {
	case err != nil:
		return nil, err
	case merge != "":
		return []*object.Commit{head}, nil
	case !onLine:
		return head.MergeBase(main)
	}
	parent, err := head.Parent(0)
	return []*object.Commit{parent}, err
}

func changedPath(change *object.Change) string {
	if change.To.Name != "" {
		return change.To.Name
	}
	return change.From.Name
}

// Merge writes a commit that joins head to main, file by file. It moves no branch.
func (r *Repo) Merge(main, head string, note CommitInfo) (string, error) {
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
			tree, err = r.put(tree, path, change.To.TreeEntry)
			if err != nil {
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

// maxBranchCommits is how far back MergedBy follows a branch to find where it left main.
const maxBranchCommits = 100

// MergedBy returns the commit on main's first-parent line that brought head into it, or "" if none did.
func (r *Repo) MergedBy(main, head string) (string, error) {
	merge, err := locked(r, func() (string, error) { return r.mergedBy(main, head) })
	if err != nil {
		return "", fmt.Errorf("look for %s in main: %w", head, err)
	}
	return merge, nil
}

// Contains reports whether the commit is known to be tip, or to lie behind it.
func (r *Repo) Contains(tip, commit string) bool {
	merge, _ := r.MergedBy(tip, commit) // A commit that is not here is not behind any that is.
	return merge != ""
}

func (r *Repo) mergedBy(main, head string) (string, error) {
	without, known := r.unmerged.Get(head)
	if known && without.String() == main {
		return "", nil
	}
	// What lies behind head, or behind a main without it, cannot hold it, so the search stops there.
	behind, err := r.firstParents(plumbing.NewHash(head), func(n int, _ plumbing.Hash) bool { return n > maxBranchCommits })
	if err != nil {
		return "", err
	}
	seen := map[plumbing.Hash]bool{without: true}
	for _, hash := range behind[1:] {
		seen[hash] = true
	}
	line, err := r.firstParents(plumbing.NewHash(main), func(_ int, hash plumbing.Hash) bool { return seen[hash] })
	if err != nil {
		return "", err
	}
	// Oldest first, so that each commit is searched only for what it added.
	for _, hash := range slices.Backward(line) {
		commit, err := r.commit(hash.String())
		if err != nil {
			return "", err
		}
		err = object.NewCommitPreorderIter(commit, seen, nil).ForEach(func(c *object.Commit) error {
			seen[c.Hash] = true
			return nil
		})
		if seen[plumbing.NewHash(head)] {
			return commit.Hash.String(), err
		}
		if err != nil {
			return "", err
		}
	}
	r.unmerged.Add(head, plumbing.NewHash(main))
	return "", nil
}

// firstParents follows first parents from a commit, up to the one for which stop is true.
func (r *Repo) firstParents(from plumbing.Hash, stop func(n int, hash plumbing.Hash) bool) (line []plumbing.Hash, err error) {
	for hash := from; !stop(len(line), hash); {
		parent, err := r.firstParent(hash)
		if err != nil {
			return nil, err
		}
		line = append(line, hash)
		if parent.IsZero() {
			break
		}
		hash = parent
	}
	return line, nil
}

// firstParent is zero for a commit that has no parent.
func (r *Repo) firstParent(hash plumbing.Hash) (parent plumbing.Hash, err error) {
	if parent, found := r.parents.Get(hash); found {
		return parent, nil
	}
	commit, err := r.commit(hash.String())
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if commit.NumParents() > 0 {
		parent = commit.ParentHashes[0]
	}
	r.parents.Add(hash, parent)
	return parent, nil
}

// Parent returns a commit's first parent.
func (r *Repo) Parent(commit string) (string, error) {
	parent, err := locked(r, func() (*object.Commit, error) {
		c, err := r.commit(commit)
		if err != nil {
			return nil, err
		}
		return c.Parent(0)
	})
	if err != nil {
		return "", fmt.Errorf("find the parent of %s: %w", commit, err)
	}
	return parent.Hash.String(), nil
}
