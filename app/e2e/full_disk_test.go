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
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// fillDisk leaves no byte free on the data directory's disk, until the file that it returns is removed.
func fillDisk(s *Server) string {
	s.T.Helper()
	file, err := os.OpenFile(filepath.Join(s.Data, "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		s.T.Fatal(err)
	}
	Must(s.T, file.Close())
	return file.Name()
}

func TestAsRootAFullDiskDelaysWorkAndCorruptsNothing(t *testing.T) {
	if !tier.AsRoot(t) {
		return
	}
	t.Parallel()
	disk := t.TempDir()
	Must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=128m"))
	t.Cleanup(func() { Must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	s := NewNotes(t, Company).BehindFakeSSO()
	s.Data, s.Repo = disk, filepath.Join(disk, "repo.git")
	s.Env = append(s.Env, "SUTLER_DATA="+disk, "SUTLER_DATABASE_URL=")
	s.Start().MakeTokens()
	approved, applying := s.InReview("dev/alpha/note/two", `{}`), startHeldApply(s)

	// The apply ends, and neither its result nor its log can be saved.
	ballast := fillDisk(s)
	s.Probe("/readyz").Expect(503, "the disk is nearly full")
	// SQLite's log has spare pages. They have to be gone before the apply ends, or it could still save its result in them.
	Eventually(t, "the database is full", func() bool {
		return s.Call(Alpha, "POST", "/requests/"+approved.ID+"/comment", api.Comment{Text: rand.Text()}).Status == 500
	})
	Contains(t, s.Read("server.log"), "disk is full")
	s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/note/three", `{}`)).Expect(500)
	s.Engine.Release("apply")
	Eventually(t, "the apply has done its work", func() bool { return len(s.Effects()) == 1 })

	// With a little room the database works again. No run begins on so little.
	Must(t, os.Truncate(ballast, 90<<20))
	s.Await(applying, "done")
	s.Approve(Reviewer2, approved).Expect(200)
	Eventually(t, "it says that it will try again", func() bool { return strings.Contains(s.Get(approved).WaitingFor, "will try again") })
	Equal(t, "merges", s.Git("rev-list", "--count", "--merges", "main"), "1")

	Must(t, os.Remove(ballast))
	s.Await(approved, "done")
	s.Probe("/readyz").Expect(200)
	Equal(t, "effects", s.Effects(), []string{"one", "two"})
	Equal(t, "a plan afterwards", s.Await(s.Submit(Alpha, s.Submission("sync", Note, `{}`)), "in_review").Plan, &api.Plan{})
	s.Git("fsck", "--strict")
	mustRun(s, "backup", "every-row.zip")
}
