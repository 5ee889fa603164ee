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
)

// succeed runs a command that has to, and returns what it printed.
func (s *server) succeed(args ...string) string {
	s.t.Helper()
	out, err := s.command(s.scratch, args...)
	must(s.t, err)
	return out
}

func (s *server) refuse(want string, args ...string) {
	s.t.Helper()
	_, err := s.command(s.scratch, args...)
	contains(s.t, fmt.Sprint(err), want)
}

// successor is a server with the same settings, on a new data directory, and on that database or, for "", SQLite.
func (s *server) successor(database string) *server {
	next := newServer(s.t)
	next.env = append(slices.Clone(s.env), "SUTLER_DATA="+next.data, "SUTLER_DATABASE_URL="+database)
	next.Info, next.scratch, next.serve, next.idp = s.Info, s.scratch, s.serve, s.idp
	next.Repo = filepath.Join(next.data, "repo.git")
	return next
}

// Where the tests have PostgreSQL, the backup comes from there and is restored into each kind of database in turn.
func TestABackupOfARunningServerRestoresAndItsOpenRequestsFinish(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	s.land(s.inReview("dev/alpha/note/done", `{"text": "Größe 값"}`), "done")
	waiting := s.inReview("dev/alpha/note/waiting", `{}`)
	applying := s.startHeldApply()
	s.hold("hold-plan")
	planning := s.submit(alpha, s.wish("create", "dev/alpha/note/planning", `{}`))
	before := s.signIn(alpha)
	contains(t, s.succeed("backup", "first.zip"), "It holds the secret key")
	s.refuse("a backup replaces nothing", "backup", "first.zip")
	absent(t, s.awaitMetrics("sutler_database_up 1"), "\nsutler_last_backup_timestamp_seconds 0\n")
	s.release("hold-plan")
	s.release("hold-apply")
	s.await(applying, "done")
	s.stop(syscall.SIGTERM)
	s.refuse("restoring replaces nothing", "restore", "first.zip")

	next := s.successor("")
	contains(t, next.succeed("restore", "first.zip"), "Request "+planning.ID+" is on hold")
	if postgres := os.Getenv("SUTLER_TEST_POSTGRES"); postgres != "" {
		next.succeed("backup", "second.zip")
		database := storetest.On(t, postgres)
		next = s.successor(database)
		next.succeed("restore", "second.zip")
		s.successor(database).refuse("it holds an installation already", "restore", "second.zip")
		absent(t, next.onDisk(), "sutler.db")
	}
	next.start()
	next.git("fsck", "--strict")
	before.page("/requests").expect(303)
	equal(t, "an output", next.output("dev/alpha/note/done", "text"), "Größe 값")
	contains(t, next.signIn(admin).text("/merge-requests/1"), "Größe 값")
	next.land(waiting, "done")
	equal(t, "a plan of the restored state", next.await(next.submit(alpha, next.wish("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})

	// What went on after the backup is not done again unasked.
	equal(t, "the apply that was running", next.await(applying, "interrupted").NeedsUnlock, true)
	contains(t, next.await(planning, "held").WaitingFor, "restored from a backup")
	equal(t, "effects", s.effects(), []string{"done", "one", "waiting"})
	next.decide(alpha, "retry", planning, nil).expect(200)
	next.land(next.await(planning, "in_review"), "done")
	contains(t, next.signIn(admin).text("/audit"), "host.restore", "request.approve")
}

// rewrite copies a zip file, with change deciding on each entry. It leaves out one that comes back empty.
func (s *server) rewrite(from, to string, change func(name, content string) string) {
	s.t.Helper()
	in, err := zip.OpenReader(filepath.Join(s.scratch, from))
	must(s.t, err)
	file, err := os.Create(filepath.Join(s.scratch, to))
	must(s.t, err)
	out := zip.NewWriter(file)
	for _, entry := range in.File {
		content, err := fs.ReadFile(in, entry.Name)
		must(s.t, err)
		if changed := change(entry.Name, string(content)); changed != "" {
			w, err := out.Create(entry.Name)
			must(s.t, err)
			_, err = w.Write([]byte(changed))
			must(s.t, err)
		}
	}
	must(s.t, errors.Join(in.Close(), out.Close(), file.Close()))
}

func TestABackupThatCannotBeUsedIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil)
	s.write("own.key", strings.Repeat("AB", 32)+"\r\n")
	s.write("other.key", strings.Repeat("cd", 32))
	s.env = append(s.env, "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.scratch, "own.key"))
	contains(t, s.start().succeed("backup", "good.zip"), "It does not hold the secret key")
	whole := s.read("good.zip")
	must(t, os.WriteFile(filepath.Join(s.scratch, "short.zip"), []byte(whole[:len(whole)/2]), 0o600))
	s.rewrite("good.zip", "later.zip", func(_, content string) string { return strings.Replace(content, `"format": 1`, `"format": 2`, 1) })
	s.rewrite("good.zip", "holed.zip", func(name, content string) string {
		return map[bool]string{false: content}[strings.HasPrefix(name, "objects/")]
	})
	s.refuse("no such file or directory", "backup", "missing/backup.zip")

	next := s.successor("")
	next.refuse("cut short", "restore", "short.zip")
	next.refuse("is not a backup", "restore", "server.hcl")
	next.refuse("run a newer Sutler", "restore", "later.zip")
	next.refuse("rebuild the repository", "restore", "holed.zip")
	next.refuse("is not the key that this database was written with", "restore", "good.zip", "--secret-key-file=other.key")
	next.env = append(next.env, "SUTLER_SECRET_KEY_FILE=")
	next.refuse("name that with --secret-key-file", "restore", "good.zip")
	next.succeed("restore", "good.zip", "--secret-key-file=own.key")
}

func TestARotatedKeyOpensEverythingAndTheFormerOneNothing(t *testing.T) {
	t.Parallel()
	s := newNotes(t, company).behindFake()
	s.env = append(s.env, "SUTLER_DRAIN=0s")
	s.tell(`credentials { command = ["echo", "{\"secrets\": {\"SHORT\": \"short-lived-9c1d\"}}"] }`).start().makeTokens()
	s.land(s.inReview("dev/alpha/note/done", `{}`), "done")
	waiting, applying := s.inReview("dev/alpha/note/waiting", `{}`), s.startHeldApply()
	s.refuse("another Sutler is using", "rotate-key")
	s.stop(syscall.SIGTERM)
	s.refuse("is applying", "rotate-key")
	s.release("hold-apply")
	s.start().await(applying, "done")
	s.stop(syscall.SIGTERM)

	key, former := filepath.Join(s.data, "secret.key"), filepath.Join(s.scratch, "former.key")
	must(t, os.Link(key, former))
	contains(t, s.succeed("rotate-key"), "with the new key")
	s.refuse("is not the key", "sign-in-link", "--secret-key-file", former)
	// As if it had been cut off between the database and the file.
	must(t, errors.Join(os.Rename(key, key+".new"), os.Link(former, key)))
	s.refuse("run `sutler rotate-key` again", "sign-in-link")
	contains(t, s.succeed("rotate-key"), "already")
	s.refuse("holds the key that is in use", "rotate-key", "--new-key-file", key)
	contains(t, s.succeed("rotate-key", "--new-key-file", "third.key"), "Set SUTLER_SECRET_KEY_FILE")

	// The short recheck makes each call use a refresh token.
	s.env = append(s.env, "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.scratch, "third.key"), "SUTLER_GROUPS_RECHECK=1s")
	s.refuse("--new-key-file", "rotate-key")
	s.start().land(waiting, "done")
	absent(t, s.signIn(alpha).text("/resources/dev/alpha/note/done"), "changed in git")
	equal(t, "a plan of the state", s.await(s.submit(alpha, s.wish("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})
}
