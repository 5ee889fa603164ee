package embedded

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/gitrepo"
	"github.com/sutler-portal/sutler/app/store"
)

// Page is a merge request with its diff.
type Page struct {
	store.MergeRequest
	Files []FileChange
}

// FileChange is one file before and after. A side on which the file is missing is empty.
type FileChange struct {
	Path   string
	Before string
	After  string
}

// Page reads a merge request for display.
func (f *Forge) Page(ctx context.Context, number int) (Page, error) {
	mr, err := f.change(ctx, number, nil)
	if err != nil {
		return Page{}, err
	}
	target, err := f.repo.Head(gitrepo.Main)
	if mr.State == forge.Merged {
		// Main holds the branch now, so compare with main as it was just before.
		target, err = f.repo.Parent(mr.MergeCommit)
	}
	if err != nil {
		return Page{}, err
	}
	fork, err := f.repo.Fork(target, mr.Head)
	if err != nil {
		return Page{}, err
	}
	page := Page{MergeRequest: mr}
	for _, path := range fork.Files {
		before, errBefore := f.text(fork.Base, path)
		after, errAfter := f.text(fork.Head, path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return Page{}, err
		}
		page.Files = append(page.Files, FileChange{Path: path, Before: before, After: after})
	}
	return page, nil
}

func (f *Forge) text(commit, path string) (string, error) {
	tree, err := f.repo.Tree(commit)
	if err != nil {
		return "", err
	}
	content, err := fs.ReadFile(tree, path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}
