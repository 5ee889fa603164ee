package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Page is a merge request with its diff.
type Page struct {
	store.MergeRequest
	Files []FileChange
	// Pruned is true once git has dropped the commits, which no branch held any more. There are then no Files.
	Pruned bool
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
	files, err := f.diff(mr)
	if gitrepo.Pruned(err) {
		return Page{MergeRequest: mr, Pruned: true}, nil
	}
	if err != nil {
		return Page{}, fmt.Errorf("read the diff of merge request %d: %w", number, err)
	}
	return Page{MergeRequest: mr, Files: files}, nil
}

func (f *Forge) diff(mr store.MergeRequest) ([]FileChange, error) {
	fork, err := f.fork(mr)
	if err != nil {
		return nil, err
	}
	var files []FileChange
	for _, path := range fork.Files {
		before, err := f.readFile(fork.Base, path)
		if err != nil {
			return nil, err
		}
		after, err := f.readFile(fork.Head, path)
		if err != nil {
			return nil, err
		}
		files = append(files, FileChange{Path: path, Before: before, After: after})
	}
	return files, nil
}

// target returns the commit of main to compare a merge request with. For a merged one, that is main just before the merge.
func (f *Forge) target(mr store.MergeRequest) (string, error) {
	if mr.State == forge.Merged {
		return f.repo.Parent(mr.MergeCommit)
	}
	return f.repo.Head(gitrepo.Main)
}

// fork finds where the merge request's branch left main, and the files that it has changed since.
func (f *Forge) fork(mr store.MergeRequest) (gitrepo.Fork, error) {
	target, err := f.target(mr)
	if err != nil {
		return gitrepo.Fork{}, err
	}
	fork, err := f.repo.Fork(target, mr.Head)
	if err != nil {
		return gitrepo.Fork{}, err
	}
	// What main has dropped since is no part of a merge request that is closed, and an unrelated main gives nothing to compare with.
	dropped := mr.State == forge.Closed && !f.repo.Contains(target, mr.Base)
	if dropped || fork.Unrelated() {
		return f.repo.Fork(mr.Base, mr.Head)
	}
	return fork, nil
}

// readFile returns a file's text at a commit, or "" if it is missing there.
func (f *Forge) readFile(commit, path string) (string, error) {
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
