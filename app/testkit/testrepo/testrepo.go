// Package testrepo gives tests a small platform repo whose one kind needs no provider, and a
// person's clone to change it from, with the real git program.
package testrepo

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

//go:embed repo existing linked
var repo embed.FS

// New returns the directory of a new git repository that holds the test repo, with extra laid over it.
func New(t testing.TB, extra scaffold.Files) string {
	t.Helper()
	files, dir := scaffold.Files{}, t.TempDir()
	if err := files.Add(repo, "repo", "."); err != nil {
		t.Fatal(err)
	}
	for name, content := range extra {
		files[name] = content
	}
	if _, err := files.Write(dir, time.Now()); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Existing returns files to lay over the test repo: a root with hand-kept maps, as a platform team has before Sutler,
// and the settings that offer it as the kind "store". more are further names and contents, in pairs.
func Existing(t testing.TB, more ...string) scaffold.Files {
	t.Helper()
	files := scaffold.Files{}
	if err := files.Add(repo, "existing", "."); err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = []byte(pair[1])
	}
	return files
}

// Linked returns files to lay over the test repo, whose kinds have references: an alias takes the host of any team's service,
// and a hop may take that too, and the label of another hop of its team.
func Linked(t testing.TB) scaffold.Files {
	t.Helper()
	files := scaffold.Files{}
	if err := files.Add(repo, "linked", "."); err != nil {
		t.Fatal(err)
	}
	return files
}

// Checkout is a directory in which git is run.
type Checkout struct {
	T   testing.TB
	Dir string
}

// Clone clones a repository.
func Clone(t testing.TB, origin string) Checkout {
	t.Helper()
	c := Checkout{t, t.TempDir()}
	c.Git("clone", "--quiet", "--no-local", origin, ".")
	return c
}

// Git runs git and returns what it printed.
func (c Checkout) Git(args ...string) string {
	c.T.Helper()
	cmd := exec.CommandContext(c.T.Context(), "git", args...)
	cmd.Dir = c.Dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.T.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write replaces a file.
func (c Checkout) Write(name, content string) {
	c.T.Helper()
	path := filepath.Join(c.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		c.T.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		c.T.Fatal(err)
	}
}

// Replace changes text that a file must hold.
func (c Checkout) Replace(name, old, replacement string) {
	c.T.Helper()
	content, err := os.ReadFile(filepath.Join(c.Dir, name))
	if err != nil || !strings.Contains(string(content), old) {
		c.T.Fatalf("%s does not hold %q (%v):\n%s", name, old, err, content)
	}
	c.Write(name, strings.Replace(string(content), old, replacement, 1))
}

// Push commits everything and pushes the current branch. It returns the commit.
func (c Checkout) Push() string {
	c.T.Helper()
	c.Git("add", "--all")
	c.Git("commit", "--quiet", "--message", "Change by hand")
	c.Git("push", "--quiet", "origin", "HEAD")
	return c.Git("rev-parse", "HEAD")
}
