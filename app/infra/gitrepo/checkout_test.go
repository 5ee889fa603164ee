package gitrepo_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// contents gives each file's text, or "submodule".
func contents(t *testing.T, files fs.FS) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if errors.Is(err, gitrepo.ErrSubmodule) {
			text, err = []byte("submodule"), nil
		}
		texts[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

// committedTree commits everything, and reads that commit as the server does.
func committedTree(t *testing.T, work testrepo.Checkout) fs.FS {
	t.Helper()
	work.Git("add", "--all")
	work.Git("commit", "--quiet", "--message", "All of it")
	repo, err := gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), work.Dir, func(*gitrepo.Repo) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	files, err := repo.Tree(work.Git("rev-parse", "HEAD"))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAWorkTreeReadsAsItsCommitWill(t *testing.T) {
	work := testrepo.Clone(t, testrepo.New(t, nil))
	work.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", testrepo.New(t, nil), "vendor/lib")
	work.Write(".gitignore", "*.tfvars\nbuild/\n") // The var files that are tracked already stay.
	work.Write("modules/note/terraform.tfvars", "ignored")
	work.Write("build/out.zip", "ignored")
	work.Write("modules/new/main.tf", "not yet committed")
	if err := os.Symlink("new", filepath.Join(work.Dir, "modules/linked")); err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(work.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	files, err := gitrepo.WorkTree(root)
	if err != nil {
		t.Fatal(err)
	}
	got := contents(t, files)
	if diff := cmp.Diff(contents(t, committedTree(t, work)), got); diff != "" || got["vendor/lib"] != "submodule" {
		t.Errorf("the commit (-) and the work tree (+) differ, or vendor/lib is no submodule:\n%s", diff)
	}
}

func TestLineEndsAreThoseThatGitChecksOut(t *testing.T) {
	work := testrepo.Checkout{T: t, Dir: t.TempDir()}
	work.Git("init", "--quiet", "--initial-branch", "main")
	work.Write("mixed.auto", "a\r\nb\n")
	work.Git("add", "mixed.auto")
	work.Write(".gitattributes", `
[attr]windows text eol=crlf
*.ps1 text eol=crlf
*.bat windows
*.auto text=auto eol=crlf
unix.ps1 eol=lf
raw.ps1 binary
docs/ eol=crlf
/top.txt eol=crlf
`)
	work.Write("deep/.gitattributes", "*.ps1 -text\n*.txt eol=crlf\n")
	for _, name := range strings.Fields("a.ps1 a.bat a.auto unix.ps1 raw.ps1 docs/a/b top.txt docs/top.txt deep/a.ps1 deep/a.txt") {
		work.Write(name, "a\nb\n")
	}
	work.Write("binary.auto", "a\x00\n")
	files := committedTree(t, work)
	attributes, checkout := gitrepo.ReadAttributes(files), testrepo.Clone(t, work.Dir)
	for name, committed := range contents(t, files) {
		want, err := os.ReadFile(filepath.Join(checkout.Dir, name))
		if got := attributes.CheckedOut(name, []byte(committed)); err != nil || string(got) != string(want) {
			t.Errorf("%s is %q, and git gives %q (%v)", name, got, want, err)
		}
	}
}
