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
)

var newFixture = flag.String("new-fixture", "", "Write testdata/upgrade/NAME with this build, for later ones to open.")

// Each directory there has a data directory and a backup, as one schema version wrote them. None is ever changed.
const fixtures = "testdata/upgrade"

func writeFixture(t *testing.T, dir string) {
	s := startNotes(t, nil)
	done := s.land(s.inReview("dev/alpha/note/done", `{"text": "Größe 값"}`), "done")
	s.decide(alpha, "comment", done, api.Comment{Text: "Thank you"}).expect(200)
	s.land(s.inReview("dev/alpha/note/failed", `{"fault": "apply"}`), "failed")
	s.inReview("dev/alpha/note/waiting", `{}`)
	interrupted := s.startHeldApply()
	must(t, syscall.Kill(s.enginePID(), syscall.SIGKILL))
	s.await(interrupted, "interrupted")
	must(t, os.MkdirAll(filepath.Dir(dir), 0o750))
	must(t, os.Mkdir(dir, 0o750))
	s.succeed("backup", "backup.zip")
	must(t, os.WriteFile(filepath.Join(dir, "backup.zip"), []byte(s.read("backup.zip")), 0o600))
	s.pack(filepath.Join(dir, "data.zip"))
}

// pack stops the server and writes its data directory to a new file.
func (s *server) pack(name string) {
	s.stop(syscall.SIGTERM)
	// The rest names this host, and is made again at each start.
	for _, local := range []string{"engine", "sandbox", "demo.json", "state.port", "base.url"} {
		must(s.t, os.RemoveAll(filepath.Join(s.data, local)))
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	must(s.t, err)
	archive := zip.NewWriter(file)
	must(s.t, errors.Join(archive.AddFS(os.DirFS(s.data)), archive.Close(), file.Close()))
}

// unpack gives the server a data directory that pack has written, with its SQLite database.
func (s *server) unpack(name string) {
	archive, err := zip.OpenReader(name)
	must(s.t, err)
	must(s.t, errors.Join(os.CopyFS(s.data, archive), archive.Close()))
	s.env = append(s.env, "SUTLER_DATABASE_URL=")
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
			s := newServer(t).forNotes()
			if path, err := filepath.Abs(file); filepath.Base(file) == "backup.zip" {
				must(t, err)
				s.succeed("restore", path)
			} else {
				s.unpack(file)
			}
			s.start().checkFixture()
		})
	}
}

func (s *server) checkFixture() {
	t, named := s.t, map[string]api.Request{}
	var phases []string
	for _, r := range decode[[]api.Request](s.call(admin, "GET", "/requests", nil).expect(200)) {
		named[r.Name], phases = r, append(phases, r.Name+" "+r.Phase)
	}
	equal(t, "requests", slices.Sorted(slices.Values(phases)), []string{"done done", "failed failed", "one interrupted", "waiting in_review"})
	equal(t, "an output", s.output("dev/alpha/note/done", "text"), "Größe 값")
	browser := s.signIn(admin)
	contains(t, browser.text("/requests/"+named["done"].ID), "Thank you", "the effect has begun", "approved")
	contains(t, browser.text("/merge-requests/1"), "Größe 값")
	contains(t, browser.text("/audit"), "request.approve", "request.comment")
	absent(t, browser.text("/resources/dev/alpha/note/done"), "changed in git")
	s.unlock(named["one"])
	equal(t, "a plan of the stored state", s.await(s.submit(alpha, s.wish("sync", "dev/alpha/note/done", `{}`)), "in_review").Plan, &api.Plan{})

	// Another engine gives another seal, which takes a second review.
	waiting := named["waiting"]
	eventually(t, "the open request is done", func() bool {
		if waiting = s.get(waiting); waiting.Phase == "in_review" {
			s.approve(reviewer2, waiting).expect(200)
		}
		return waiting.Phase == "done"
	})
	s.git("fsck", "--strict")
}
