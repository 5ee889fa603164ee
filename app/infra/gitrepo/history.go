package gitrepo

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Step is one commit on a branch's first-parent line.
type Step struct {
	At time.Time
	// Subjects are the first lines of its message and, for a merge, of the commit that it brought in.
	Subjects []string
}

// History goes back from a commit, along first parents. It is empty for "".
func (r *Repo) History(from string) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		for next := from; next != ""; {
			var parents []plumbing.Hash
			step, err := locked(r, func() (step Step, err error) {
				commit, err := r.commit(next)
				if err != nil {
					return step, fmt.Errorf("read commit %s: %w", next, err)
				}
				step.At, parents = commit.Committer.When, commit.ParentHashes
				messages := []string{commit.Message}
				if merged, err := commit.Parent(1); err == nil {
					messages = append(messages, merged.Message)
				}
				for _, message := range messages {
					subject, _, _ := strings.Cut(message, "\n")
					step.Subjects = append(step.Subjects, subject)
				}
				return step, nil
			})
			if !yield(step, err) || len(parents) == 0 {
				return
			}
			next = parents[0].String()
		}
	}
}

// CommitEmpty writes a commit on top of parent that changes no file. It moves no branch.
func (r *Repo) CommitEmpty(parent string, note CommitInfo) (string, error) {
	hash, err := locked(r, func() (plumbing.Hash, error) {
		base, err := r.commit(parent)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		return r.storeCommit(base.TreeHash, note, base.Hash)
	})
	if err != nil {
		return "", fmt.Errorf("commit on %s: %w", parent, err)
	}
	return hash.String(), nil
}
