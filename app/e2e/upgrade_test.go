package e2e

import (
	"archive/zip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

var newFixture = flag.String("new-fixture", "", "Write testdata/upgrade/NAME with this build, for later ones to open.")

// Each directory there has a data directory and a backup, as one schema version wrote them. None is ever changed.
const fixtures = "testdata/upgrade"

func writeFixture(t *testing.T, dir string) {
	s := StartNotes(t, nil)
	done := s.Land(s.InReview("dev/alpha/note/done", `{"text": "Größe 값"}`), "done")
	s.Decide(Alpha, "comment", done, api.Comment{Text: "Thank you"}).Expect(200)
	s.Land(s.InReview("dev/alpha/note/failed", `{"fault": "apply"}`), "failed")
	s.InReview("dev/alpha/note/waiting", `{}`)
	interrupted := startHeldApply(s)
	Must(t, syscall.Kill(enginePID(s), syscall.SIGKILL))
	s.Await(interrupted, "interrupted")
	Must(t, os.MkdirAll(filepath.Dir(dir), 0o750))
	Must(t, os.Mkdir(dir, 0o750))
	mustRun(s, "backup", "backup.zip")
	Must(t, os.WriteFile(filepath.Join(dir, "backup.zip"), []byte(s.Read("backup.zip")), 0o600))
	pack(s, filepath.Join(dir, "data.zip"))
}

// pack stops the server and writes its data directory to a new file.
func pack(s *Server, name string) {
	s.Stop(syscall.SIGTERM)
	// The rest names this host, and is made again at each start.
	for _, local := range []string{"engine", "sandbox", "demo.json", "state.port", "base.url"} {
		Must(s.T, os.RemoveAll(filepath.Join(s.Data, local)))
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	Must(s.T, err)
	archive := zip.NewWriter(file)
	Must(s.T, errors.Join(archive.AddFS(os.DirFS(s.Data)), archive.Close(), file.Close()))
}

// unpack gives the server a data directory that pack has written, with its SQLite database.
func unpack(s *Server, name string) {
	archive, err := zip.OpenReader(name)
	Must(s.T, err)
	Must(s.T, errors.Join(os.CopyFS(s.Data, archive), archive.Close()))
	s.Env = append(s.Env, "SUTLER_DATABASE_URL=")
}

func TestWhatEarlierReleasesStoredOpensWhole(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		writeFixture(t, filepath.Join(fixtures, *newFixture))
	}
	files, err := filepath.Glob(filepath.Join(fixtures, "*", "*.zip"))
	if err != nil || len(files) == 0 {
		t.Fatal("there is no fixture", err)
	}
	for _, file := range files {
		t.Run(strings.TrimPrefix(file, fixtures+"/"), func(t *testing.T) {
			t.Parallel()
			s := NewServer(t).ForNotes()
			if path, err := filepath.Abs(file); filepath.Base(file) == "backup.zip" {
				Must(t, err)
				mustRun(s, "restore", path)
			} else {
				unpack(s, file)
			}
			checkFixture(s.Start())
		})
	}
}

func checkFixture(s *Server) {
	t, named := s.T, map[string]api.Request{}
	var phases []string
	for _, r := range Decode[[]api.Request](s.Call(Admin, "GET", "/requests", nil).Expect(200)) {
		named[r.Name], phases = r, append(phases, r.Name+" "+r.Phase)
	}
	Equal(t, "requests", slices.Sorted(slices.Values(phases)), []string{"done done", "failed failed", "one interrupted", "waiting in_review"})
	Equal(t, "an output", s.Output("dev/alpha/note/done", "text"), "Größe 값")
	browser := s.SignIn(Admin)
	Contains(t, browser.Text("/requests/"+named["done"].ID), "Thank you", "the effect has begun", "approved")
	Contains(t, browser.Text("/merge-requests/1"), "Größe 값")
	Contains(t, browser.Text("/audit"), "request.approve", "request.comment")
	Absent(t, browser.Text("/resources/dev/alpha/note/done"), "Not applied yet")
	unlock(s, named["one"])
	Equal(t, "a plan of the stored state", s.Await(s.Submit(Alpha, s.Submission("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})

	// Another engine gives another seal, which takes a second review.
	waiting := named["waiting"]
	Eventually(t, "the open request is done", func() bool {
		if waiting = s.Get(waiting); waiting.Phase == "in_review" {
			s.Approve(Reviewer2, waiting).Expect(200)
		}
		return waiting.Phase == "done"
	})
	s.Git("fsck", "--strict")
}
