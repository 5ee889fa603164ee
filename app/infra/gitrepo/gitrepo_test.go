package gitrepo_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) (*gitrepo.Repo, testrepo.Checkout) {
	t.Helper()
	repo := must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, nil), func(*gitrepo.Repo) error { return nil }))
	return repo, testrepo.Clone(t, repo.Dir())
}

func link(t *testing.T, c testrepo.Checkout, name, target string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(c.Dir, name)); err != nil {
		t.Fatal(err)
	}
}

func TestATreeFollowsLinksInsideTheRepoAndNoOthers(t *testing.T) {
	repo, clone := open(t)
	link(t, clone, "modules/note/shared.tf", "../note-part/main.tf")
	link(t, clone, "alias", "modules/note-part")
	if err := fstest.TestFS(must(repo.Tree(clone.Push())), "sutler.hcl", "modules/note/shared.tf", "alias/main.tf"); err != nil {
		t.Error(err)
	}

	outside := filepath.Join(t.TempDir(), "secret")
	testrepo.Checkout{T: t, Dir: filepath.Dir(outside)}.Write("secret", "x")
	link(t, clone, "absolute", outside)
	link(t, clone, "modules/up", "../../secret")
	link(t, clone, "loop", "loop")
	tree := must(repo.Tree(clone.Push()))
	for _, name := range []string{"absolute", "modules/up", "modules/up/x", "loop"} {
		if _, err := fs.ReadFile(tree, name); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %s gives %v, want a refusal", name, err)
		}
	}
}

func TestCommitsAreRepeatableAndValidToGit(t *testing.T) {
	repo, clone := open(t)
	main := must(repo.Head(gitrepo.Main))
	note := gitrepo.CommitInfo{Message: "Add\n", Author: request.Person{Name: "A <b>\nc", Email: "a@example.com"}, At: time.Unix(1e9, 0)}
	// Git sorts a directory as if its name ended in a slash, which puts it after this file.
	first := must(repo.Commit(main, "modules.tf", request.Holding("a"), note))
	added := must(repo.Commit(first, "new/deep/file", request.Holding("a"), note))
	removed := must(repo.Commit(added, "new/deep/file", request.Content{}, note))
	if again := must(repo.Commit(main, "modules.tf", request.Holding("a"), note)); again != first {
		t.Errorf("the same commit came out as %s and %s", first, again)
	}
	bare := testrepo.Checkout{T: t, Dir: repo.Dir()}
	bare.Git("fsck", "--strict")
	if bare.Git("rev-parse", removed+"^{tree}") != bare.Git("rev-parse", first+"^{tree}") {
		t.Error("removing the only file left its directories behind")
	}

	clone.Write("by-hand", "x")
	pushed := clone.Push()
	if err := repo.Move(gitrepo.Main, main, first); !errors.Is(err, gitrepo.ErrMoved) || must(repo.Head(gitrepo.Main)) != pushed {
		t.Errorf("moving main over a person's push gives %v", err)
	}
}

func TestARefThatGitHasLockedIsLeftAloneUntilTheLockIsStale(t *testing.T) {
	repo, _ := open(t)
	main, lock := must(repo.Head(gitrepo.Main)), filepath.Join(repo.Dir(), "refs/heads/topic.lock")
	testrepo.Checkout{T: t, Dir: repo.Dir()}.Write("refs/heads/topic.lock", "")
	if err := repo.Move("topic", "", main); !errors.Is(err, fs.ErrExist) {
		t.Fatalf("under a fresh lock: %v", err)
	}
	if err := errors.Join(os.Chtimes(lock, time.Time{}, time.Now().Add(-time.Hour)), repo.Move("topic", "", main)); err != nil {
		t.Errorf("under a stale lock: %v", err)
	}
}

// git prunes the commits that a rewritten main has dropped, while requests may still name them.
func TestACommitThatIsGoneIsAnErrorWhereverItIsNamed(t *testing.T) {
	repo, _ := open(t)
	main, gone := must(repo.Head(gitrepo.Main)), strings.Repeat("a", 40)
	note := gitrepo.CommitInfo{Message: "Add"}
	for name, err := range map[string]error{
		"Tree":            errorOf(repo.Tree(gone)),
		"Parent":          errorOf(repo.Parent(gone)),
		"Commit":          errorOf(repo.Commit(gone, "file", request.Holding("a"), note)),
		"CommitEmpty":     errorOf(repo.CommitEmpty(gone, note)),
		"Fork of it":      errorOf(repo.Fork(main, gone)),
		"Fork from it":    errorOf(repo.Fork(gone, main)),
		"Merge of it":     errorOf(repo.Merge(main, gone, note)),
		"Merge into it":   errorOf(repo.Merge(gone, main, note)),
		"MergedBy, of it": errorOf(repo.MergedBy(main, gone)),
		"MergedBy, in it": errorOf(repo.MergedBy(gone, main)),
	} {
		if err == nil {
			t.Errorf("%s gives no error", name)
		}
	}
	if repo.Has(gone) || repo.Contains(main, gone) || repo.Contains(gone, main) {
		t.Error("it is taken to be there")
	}
}

func errorOf[T any](_ T, err error) error { return err }

// Fork and MergedBy take short cuts, and remember what they have seen.
func TestForkAndMergedByAgreeWithGitAsAHistoryGrows(t *testing.T) {
	clone := testrepo.Checkout{T: t, Dir: testrepo.New(t, nil)}
	repo, err := gitrepo.Open(filepath.Join(clone.Dir, ".git"))
	if err != nil {
		t.Fatal(err)
	}
	random, commits := rand.New(rand.NewPCG(1, 2)), []string{clone.Git("rev-parse", "HEAD")}
	pick := func() string { return commits[random.IntN(len(commits))] }
	for n, main := 0, commits[0]; n < 40; n++ {
		parents := []string{"-p", main}
		if other := pick(); n%3 == 0 {
			parents[1] = other
		} else if other != main {
			parents = append(parents, "-p", other)
		}
		commits = append(commits, clone.Git(append([]string{"commit-tree", "HEAD^{tree}", "-m", strconv.Itoa(n)}, parents...)...))
		if n%3 > 0 || n == 30 { // Once, main is forced elsewhere.
			main = commits[len(commits)-1]
		}
		for _, head := range []string{pick(), commits[1], commits[len(commits)/2]} {
			bases := strings.Fields(clone.Git("merge-base", "--all", main, head))
			fork, forkErr := repo.Fork(main, head)
			merge, err := repo.MergedBy(main, head)
			if forkErr != nil || err != nil || !slices.Contains(bases, fork.Base) || fork.AmbiguousBase != (len(bases) > 1) || (merge != "") != (bases[0] == head) {
				t.Fatalf("step %d: %+v (%v), merged by %q (%v); git finds %v", n, fork, forkErr, merge, err, bases)
			}
		}
	}
}
