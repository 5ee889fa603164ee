// Package forgetest is the suite that every forge must pass, with the fakes of GitHub and GitLab
// and a way to the lab's real Gitea.
package forgetest

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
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
		"a deleted branch closes its merge request":             suite.noticesDeletion,
		"the listing has the open ones at their heads":          suite.lists,
		"main is followed, even backwards":                      suite.followsMain,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(suite{open(t), t}) })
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
	s.want("fetch", s.Forge.Fetch(s.t.Context()), nil)
	main := s.Person.Git("rev-parse", "origin/main")
	commit, err := s.Repo.Commit(main, "file", request.Holding(content), gitrepo.CommitInfo{Message: "Edit\n", At: time.Now()})
	s.want("commit", err, nil)
	return commit
}

func (s suite) open() forge.MR { s.t.Helper(); return s.openFrom("a/topic") }

func (s suite) openFrom(branch string) forge.MR {
	s.t.Helper()
	s.want("push", s.Forge.Push(s.t.Context(), branch, s.commit("ours"), nil), nil)
	mr, err := s.Forge.Open(s.t.Context(), forge.Draft{Branch: branch, Title: "Edit", Link: link})
	s.want("open", err, nil)
	s.Person.Git("fetch", "--quiet")
	return mr
}

const link = "https://sutler.example.com/requests/1"

// find looks both with and without the number.
func (s suite) find(want forge.State) forge.MR {
	s.t.Helper()
	mr, err := s.Forge.Find(s.t.Context(), "a/topic", 0)
	s.want("find by branch", err, nil)
	mr, err = s.Forge.Find(s.t.Context(), "a/topic", mr.Number)
	if err != nil || mr.State != want || mr.Branch != "a/topic" {
		s.t.Fatalf("found %+v (%v), want it %s", mr, err, want)
	}
	return mr
}

func (s suite) merge(mr forge.MR, checks ...forge.Check) (forge.MR, error) {
	return s.Forge.Merge(s.t.Context(), forge.MergeOptions{Number: mr.Number, Branch: mr.Branch, Head: mr.Head, Title: "Edit", Checks: checks})
}

func (s suite) findsInEveryState() {
	ctx := s.t.Context()
	_, err := s.Forge.Find(ctx, "a/topic", 0)
	s.want("find before opening", err, forge.ErrNoMR)
	mr := s.open()
	amended := s.commit("amended")
	for range 2 {
		s.want("push again", s.Forge.Push(ctx, "a/topic", amended, []string{mr.Head}), nil)
	}
	if found := s.find(forge.Open); found.Number != mr.Number || found.Head != amended {
		s.t.Errorf("found %+v, want number %d at %s", found, mr.Number, amended)
	}
	for range 2 {
		s.want("close", errors.Join(s.Forge.Close(ctx, mr), s.Forge.DeleteBranch(ctx, "a/topic", []string{amended})), nil)
	}
	_, err = s.merge(s.find(forge.Closed))
	s.want("merge once closed", err, forge.ErrNotMergeable)
}

func (s suite) mergesOnce() {
	mr := s.open()
	s.Person.Write("other", "theirs")
	s.Person.Push()
	for range 2 {
		merged, err := s.merge(mr)
		s.want("merge", errors.Join(err, s.Forge.Close(s.t.Context(), mr)), nil)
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
	s.Person.Git("checkout", "--quiet", "a/topic")
	s.Person.Write("file", "theirs")
	theirs := s.Person.Push()
	_, err := s.merge(mr)
	s.want("merge", err, forge.ErrHeadMoved)
	s.want("push", s.Forge.Push(ctx, "a/topic", s.commit("amended"), []string{mr.Head}), forge.ErrHeadMoved)
	s.want("delete", s.Forge.DeleteBranch(ctx, "a/topic", []string{mr.Head}), nil)
	if head := s.find(forge.Open).Head; head != theirs {
		s.t.Errorf("the branch is at %s, want %s", head, theirs)
	}
}

func (s suite) refusesConflicts() {
	mr := s.open()
	s.Person.Write("file", "theirs")
	s.Person.Push()
	_, err := s.merge(mr)
	s.want("merge", err, forge.ErrNotMergeable)
	s.find(forge.Open)
}

func (s suite) noticesMerges() {
	s.open()
	s.Person.Git("merge", "--quiet", "--no-ff", "--no-edit", "origin/a/topic")
	merge := s.Person.Git("rev-parse", "HEAD")
	s.Person.Write("later", "x")
	s.Person.Push()
	s.Person.Git("push", "--quiet", "origin", "--delete", "a/topic")
	if got := s.find(forge.Merged).MergeCommit; got != merge {
		s.t.Errorf("merged as %s, want %s", got, merge)
	}
}

func (s suite) noticesDeletion() {
	s.open()
	s.Person.Git("push", "--quiet", "origin", "--delete", "a/topic")
	s.find(forge.Closed)
}

func (s suite) lists() {
	want := map[int]string{}
	for _, branch := range []string{"one", "two", "three", "four", "five"} {
		mr := s.openFrom(branch)
		want[mr.Number] = mr.Head
	}
	s.want("close", s.Forge.Close(s.t.Context(), forge.MR{Number: 1}), nil)
	delete(want, 1)
	s.Person.Git("checkout", "--quiet", "five")
	s.Person.Write("file", "theirs")
	want[5] = s.Person.Push()

	open, err := s.Forge.List(s.t.Context())
	got := map[int]string{}
	for _, mr := range open {
		got[mr.Number] = mr.Head
	}
	if err != nil || !maps.Equal(got, want) {
		s.t.Errorf("listed %v (%v), want %v", got, err, want)
	}
}

func (s suite) followsMain() {
	follow := func() {
		s.t.Helper()
		s.want("fetch", s.Forge.Fetch(s.t.Context()), nil)
		if head, err := s.Repo.Head(gitrepo.Main); head != s.Person.Git("rev-parse", "HEAD") {
			s.t.Fatalf("main is at %s (%v)", head, err)
		}
		testrepo.Checkout{T: s.t, Dir: s.Repo.Dir()}.Git("fsck", "--no-dangling")
	}
	follow()
	for _, content := range []string{"one", "two"} {
		s.Person.Write("deep/er/file", strings.Repeat("the same line\n", 500)+content)
		s.Person.Push()
	}
	follow()
	s.Person.Git("reset", "--quiet", "--hard", "HEAD~2")
	s.Person.Git("push", "--quiet", "--force", "origin", "HEAD")
	follow()
}
