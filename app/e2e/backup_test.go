package e2e

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// mustRun runs a command that has to, and returns what it printed.
func mustRun(s *Server, args ...string) string {
	s.T.Helper()
	out, err := s.Command(s.Scratch, args...)
	Must(s.T, err)
	return out
}

func mustRefuse(s *Server, want string, args ...string) {
	s.T.Helper()
	_, err := s.Command(s.Scratch, args...)
	Contains(s.T, fmt.Sprint(err), want)
}

// successor is a server with the same settings, on a new data directory, and on that database or, for "", SQLite.
func successor(s *Server, database string) *Server {
	next := NewServer(s.T)
	next.Env = append(slices.Clone(s.Env), "SUTLER_DATA="+next.Data, "SUTLER_DATABASE_URL="+database)
	next.URL, next.Tokens, next.SSO, next.Scratch, next.Serve = s.URL, s.Tokens, s.SSO, s.Scratch, s.Serve
	next.Repo = filepath.Join(next.Data, "repo.git")
	return next
}

// Where the tests have PostgreSQL, the backup comes from there and is restored into each kind of database in turn.
func TestABackupOfARunningServerRestoresAndItsOpenRequestsFinish(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartCompany(t)
	s.Land(s.InReview("dev/alpha/note/done", `{"text": "Größe 값"}`), "done")
	waiting := s.InReview("dev/alpha/note/waiting", `{}`)
	applying := startHeldApply(s)
	s.Engine.Hold("plan")
	planning := s.Submit(Alpha, s.Submission("create", "dev/alpha/note/planning", `{}`))
	before := s.SignIn(Alpha)
	s.Tokens["pipeline"] = before.MakeServiceAccount("alpha/reader", nil)
	Contains(t, mustRun(s, "backup", "first.zip"), "It holds the secret key")
	mustRefuse(s, "a backup never overwrites", "backup", "first.zip")
	Absent(t, s.AwaitMetrics("sutler_database_up 1"), "\nsutler_last_backup_timestamp_seconds 0\n")
	s.Engine.Release("plan")
	s.Engine.Release("apply")
	s.Await(applying, "done")
	s.Stop(syscall.SIGTERM)
	mustRefuse(s, "a restore never overwrites", "restore", "first.zip")

	next := successor(s, "")
	Contains(t, mustRun(next, "restore", "first.zip"), "Request "+planning.ID+" is on hold")
	if postgres := os.Getenv("SUTLER_TEST_POSTGRES"); postgres != "" {
		mustRun(next, "backup", "second.zip")
		database := storetest.On(t, postgres)
		next = successor(s, database)
		mustRun(next, "restore", "second.zip")
		mustRefuse(successor(s, database), "it holds an installation already", "restore", "second.zip")
		Absent(t, next.OnDisk(), "sutler.db")
	}
	next.Start()
	next.Git("fsck", "--strict")
	before.Page("/requests").Expect(303)
	next.Call("pipeline", "GET", "/requests", nil).Expect(200, waiting.ID)
	Equal(t, "an output", next.Output("dev/alpha/note/done", "text"), "Größe 값")
	Contains(t, next.SignIn(Admin).Text("/merge-requests/1"), "Größe 값")
	next.Land(waiting, "done")
	Equal(t, "a plan of the restored state", next.Await(next.Submit(Alpha, next.Submission("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})

	// What went on after the backup is not done again unasked.
	Equal(t, "the apply that was running", next.Await(applying, "interrupted").NeedsUnlock, true)
	Contains(t, next.Await(planning, "held").WaitingFor, "restored from a backup")
	Equal(t, "effects", s.Effects(), []string{"done", "one", "waiting"})
	next.Decide(Alpha, "retry", planning, nil).Expect(200)
	next.Land(next.Await(planning, "in_review"), "done")
	Contains(t, next.SignIn(Admin).Text("/audit"), "host.restore", "request.approve")
}

// rewriteZip copies a zip file, with change deciding on each entry. It leaves out one that comes back empty.
func rewriteZip(s *Server, from, to string, change func(name, content string) string) {
	s.T.Helper()
	in, err := zip.OpenReader(filepath.Join(s.Scratch, from))
	Must(s.T, err)
	file, err := os.Create(filepath.Join(s.Scratch, to))
	Must(s.T, err)
	out := zip.NewWriter(file)
	for _, entry := range in.File {
		content, err := fs.ReadFile(in, entry.Name)
		Must(s.T, err)
		if changed := change(entry.Name, string(content)); changed != "" {
			w, err := out.Create(entry.Name)
			Must(s.T, err)
			_, err = w.Write([]byte(changed))
			Must(s.T, err)
		}
	}
	Must(s.T, errors.Join(in.Close(), out.Close(), file.Close()))
}

func TestABackupThatCannotBeUsedIsRefusedAndLeavesNothing(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, nil)
	s.Write("own.key", strings.Repeat("AB", 32)+"\r\n")
	s.Write("other.key", strings.Repeat("cd", 32))
	s.Env = append(s.Env, "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.Scratch, "own.key"))
	Contains(t, mustRun(s.Start(), "backup", "good.zip"), "It does not hold the secret key")
	whole := s.Read("good.zip")
	Must(t, os.WriteFile(filepath.Join(s.Scratch, "short.zip"), []byte(whole[:len(whole)/2]), 0o600))
	rewriteZip(s, "good.zip", "later.zip", func(_, content string) string { return strings.Replace(content, `"format": 1`, `"format": 2`, 1) })
	rewriteZip(s, "good.zip", "holed.zip", func(name, content string) string {
		return map[bool]string{false: content}[strings.HasPrefix(name, "objects/")]
	})
	mustRefuse(s, "no such file or directory", "backup", "missing/backup.zip")

	next := successor(s, "")
	mustRefuse(next, "it is incomplete", "restore", "short.zip")
	mustRefuse(next, "is not a Sutler backup", "restore", "server.hcl")
	mustRefuse(next, "run a newer Sutler", "restore", "later.zip")
	mustRefuse(next, "rebuild the repository", "restore", "holed.zip")
	mustRefuse(next, "is not the key that this database was written with", "restore", "good.zip", "--secret-key-file=other.key")
	next.Env = append(next.Env, "SUTLER_SECRET_KEY_FILE=")
	mustRefuse(next, "Set --secret-key-file", "restore", "good.zip")
	mustRun(next, "restore", "good.zip", "--secret-key-file=own.key")
}

func TestARotatedKeyOpensEverythingAndTheFormerOneNothing(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewNotes(t, Company).BehindFakeSSO()
	s.Env = append(s.Env, "SUTLER_DRAIN=0s")
	s.AddConfig(`credentials { command = ["echo", "{\"secrets\": {\"SHORT\": \"short-lived-9c1d\"}}"] }`).Start().MakeTokens()
	s.Land(s.InReview("dev/alpha/note/done", `{}`), "done")
	waiting, applying := s.InReview("dev/alpha/note/waiting", `{}`), startHeldApply(s)
	mustRefuse(s, "another Sutler is using", "rotate-key")
	s.Stop(syscall.SIGTERM)
	mustRefuse(s, "is being applied", "rotate-key")
	s.Engine.Release("apply")
	s.Start().Await(applying, "done")
	s.Stop(syscall.SIGTERM)

	key, former := filepath.Join(s.Data, "secret.key"), filepath.Join(s.Scratch, "former.key")
	Must(t, os.Link(key, former))
	Contains(t, mustRun(s, "rotate-key"), "with the new key")
	mustRefuse(s, "is not the key", "sign-in-link", "--secret-key-file", former)
	// As if it had been cut off between the database and the file.
	Must(t, errors.Join(os.Rename(key, key+".new"), os.Link(former, key)))
	mustRefuse(s, "run `sutler rotate-key` again", "sign-in-link")
	Contains(t, mustRun(s, "rotate-key"), "already")
	mustRefuse(s, "holds the key that is in use", "rotate-key", "--new-key-file", key)
	Contains(t, mustRun(s, "rotate-key", "--new-key-file", "third.key"), "Set SUTLER_SECRET_KEY_FILE")

	// The short recheck makes each call use a refresh token.
	s.Env = append(s.Env, "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.Scratch, "third.key"), "SUTLER_GROUPS_RECHECK=1s")
	mustRefuse(s, "--new-key-file", "rotate-key")
	s.Start().Land(waiting, "done")
	Absent(t, s.SignIn(Alpha).Text("/resources/dev/alpha/note/done"), "Not applied yet")
	Equal(t, "a plan of the state", s.Await(s.Submit(Alpha, s.Submission("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})
}
