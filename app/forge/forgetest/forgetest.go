// Package forgetest is the suite that every forge must pass.
package forgetest

import (
	"errors"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/gitrepo"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/testrepo"
)

// Subject is a forge with a new repository.
type Subject struct {
	Forge forge.Forge
	// Repo is where Sutler writes the commits that it pushes.
	Repo *gitrepo.Repo
	// Person is a clone through which someone uses the forge by hand.
	Person testrepo.Checkout
}

type suite struct {
	Subject
	t *testing.T
}

// Run tests the forges that open returns.
func Run(t *testing.T, open func(*testing.T) Subject) {
	t.Helper()
	for name, test := range map[string]func(suite){
		"a merge request is found by its branch in every state": suite.findsInEveryState,
		"merging twice merges once and keeps what main gained":  suite.mergesOnce,
		"a person's commit is neither overwritten nor merged":   suite.keepsForeignCommits,
		"a conflict is refused":                                 suite.refusesConflicts,
		"a merge by hand is noticed":                            suite.noticesMerges,
	} {
		t.Run(name, func(t *testing.T) { test(suite{open(t), t}) })
	}
}

func (s suite) want(what string, err, want error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Fatalf("%s: got %v, want %v", what, err, want)
	}
}

func (s suite) commit(content string) string {
	s.t.Helper()
	commit, err := s.Repo.Commit(s.Person.Git("rev-parse", "origin/main"), "file", request.Holding(content), gitrepo.Note{Message: "Edit\n", At: time.Now()})
	s.want("commit", err, nil)
	return commit
}

func (s suite) open() forge.MR {
	s.t.Helper()
	s.want("push", s.Forge.Push(s.t.Context(), "topic", s.commit("ours"), nil), nil)
	mr, err := s.Forge.Open(s.t.Context(), forge.Draft{Branch: "topic", Title: "Edit"})
	s.want("open", err, nil)
	s.Person.Git("fetch", "--quiet")
	return mr
}

func (s suite) find(want forge.State) forge.MR {
	s.t.Helper()
	mr, err := s.Forge.FindByBranch(s.t.Context(), "topic")
	if err != nil || mr.State != want {
		s.t.Fatalf("found %+v (%v), want it %s", mr, err, want)
	}
	return mr
}

func (s suite) findsInEveryState() {
	ctx := s.t.Context()
	_, err := s.Forge.FindByBranch(ctx, "topic")
	s.want("find before opening", err, forge.ErrNoMR)
	mr := s.open()
	amended := s.commit("amended")
	for range 2 {
		s.want("push again", s.Forge.Push(ctx, "topic", amended, []string{mr.Head}), nil)
	}
	if found := s.find(forge.Open); found.Number != mr.Number || found.Head != amended {
		s.t.Errorf("found %+v, want number %d at %s", found, mr.Number, amended)
	}
	for range 2 {
		s.want("close", errors.Join(s.Forge.Close(ctx, mr.Number), s.Forge.DeleteBranch(ctx, "topic", []string{amended})), nil)
	}
	s.find(forge.Closed)
	_, err = s.Forge.Merge(ctx, mr.Number, amended)
	s.want("merge once closed", err, forge.ErrNotMergeable)
}

func (s suite) mergesOnce() {
	mr := s.open()
	s.Person.Write("other", "theirs")
	s.Person.Push()
	for range 2 {
		merged, err := s.Forge.Merge(s.t.Context(), mr.Number, mr.Head)
		s.want("merge", errors.Join(err, s.Forge.Close(s.t.Context(), mr.Number)), nil)
		s.Person.Git("pull", "--quiet", "--ff-only")
		if main := s.Person.Git("rev-parse", "main"); merged.MergeCommit != main || s.find(forge.Merged).MergeCommit != main {
			s.t.Fatalf("merged as %+v, but main is %s", merged, main)
		}
	}
	if got := s.Person.Git("show", "main:file", "main:other"); got != "ourstheirs" {
		s.t.Errorf("main holds %q", got)
	}
}

func (s suite) keepsForeignCommits() {
	ctx, mr := s.t.Context(), s.open()
	s.Person.Git("checkout", "--quiet", "topic")
	s.Person.Write("file", "theirs")
	theirs := s.Person.Push()
	_, err := s.Forge.Merge(ctx, mr.Number, mr.Head)
	s.want("merge", err, forge.ErrHeadMoved)
	s.want("push", s.Forge.Push(ctx, "topic", s.commit("amended"), []string{mr.Head}), forge.ErrHeadMoved)
	s.want("delete", s.Forge.DeleteBranch(ctx, "topic", []string{mr.Head}), nil)
	if head := s.find(forge.Open).Head; head != theirs {
		s.t.Errorf("the branch is at %s, want %s", head, theirs)
	}
}

func (s suite) refusesConflicts() {
	mr := s.open()
	s.Person.Write("file", "theirs")
	s.Person.Push()
	_, err := s.Forge.Merge(s.t.Context(), mr.Number, mr.Head)
	s.want("merge", err, forge.ErrNotMergeable)
	s.find(forge.Open)
}

func (s suite) noticesMerges() {
	s.open()
	s.Person.Git("merge", "--quiet", "--no-ff", "--no-edit", "origin/topic")
	merge := s.Person.Git("rev-parse", "HEAD")
	s.Person.Write("later", "x")
	s.Person.Push()
	s.Person.Git("push", "--quiet", "origin", "--delete", "topic")
	if got := s.find(forge.Merged).MergeCommit; got != merge {
		s.t.Errorf("merged as %s, want %s", got, merge)
	}
}
