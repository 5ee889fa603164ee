//go:build lab && linux

package e2e

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

// fill leaves no byte free on the data directory's disk, until the file that it returns is removed.
func (s *server) fill() string {
	s.t.Helper()
	file, err := os.OpenFile(filepath.Join(s.data, "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		s.t.Fatal(err)
	}
	must(s.t, file.Close())
	return file.Name()
}

func TestAsRootAFullDiskDelaysWorkAndCorruptsNothing(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=128m"))
	t.Cleanup(func() { must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	s := newNotes(t, company).behindFake()
	s.data, s.Repo = disk, filepath.Join(disk, "repo.git")
	s.env = append(s.env, "SUTLER_DATA="+disk, "SUTLER_DATABASE_URL=")
	s.start().makeTokens()
	approved, applying := s.inReview("dev/alpha/note/two", `{}`), s.startHeldApply()

	// The apply ends, and can save neither its state nor its log.
	ballast := s.fill()
	s.probe("/readyz").expect(503, "the disk is nearly full")
	s.release("hold-apply")
	eventually(t, "the state is refused", func() bool {
		s.call(alpha, "POST", "/requests/"+approved.ID+"/comment", api.Comment{Text: strings.Repeat("use up the log's spare pages ", 60) + rand.Text()})
		return strings.Contains(s.read("server.log"), "disk is full")
	})
	s.call(alpha, "POST", "/requests", s.wish("create", "dev/alpha/note/three", `{}`)).expect(500)

	// With a little room the database works again. No run begins on so little.
	must(t, os.Truncate(ballast, 90<<20))
	s.await(applying, "done")
	s.approve(reviewer2, approved).expect(200)
	eventually(t, "it says that it will try again", func() bool { return strings.Contains(s.get(approved).WaitingFor, "will try again") })
	equal(t, "merges", s.git("rev-list", "--count", "--merges", "main"), "1")

	must(t, os.Remove(ballast))
	s.await(approved, "done")
	s.probe("/readyz").expect(200)
	equal(t, "effects", s.effects(), []string{"one", "two"})
	equal(t, "a plan afterwards", s.await(s.submit(alpha, s.wish("sync", note, `{}`)), "in_review").Plan, &api.Plan{})
	s.git("fsck", "--strict")
	s.succeed("backup", "every-row.zip")
}
