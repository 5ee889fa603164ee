package apptest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Write replaces a file in the scratch directory. The file can be run.
func (s *Server) Write(name, content string) {
	s.T.Helper()
	// A child that is forked while the file is open would keep it from being run.
	syscall.ForkLock.RLock()
	err := os.WriteFile(filepath.Join(s.Scratch, name), []byte(content), 0o700) //nolint:gosec // Some are scripts.
	syscall.ForkLock.RUnlock()
	Must(s.T, err)
}

// Read returns a file in the scratch directory.
func (s *Server) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.Scratch, name)) // A missing file reads as empty.
	return string(content)
}

// Touch makes an empty file in the scratch directory.
func (s *Server) Touch(name string) { s.Write(name, "") }

// Remove removes a file from the scratch directory, if it is there.
func (s *Server) Remove(name string) { _ = os.Remove(filepath.Join(s.Scratch, name)) }

// Effects lists the notes whose side effect has run, once for each time.
func (s *Server) Effects() []string { return strings.Fields(s.Read("effects")) }

// AddConfig adds to the config file of a server that has not started.
func (s *Server) AddConfig(format string, args ...any) *Server {
	s.Write("server.hcl", s.Read("server.hcl")+"\n"+fmt.Sprintf(format, args...))
	return s
}

// OnDisk returns the name and content of every file in the data directory.
func (s *Server) OnDisk() string {
	s.T.Helper()
	// A work directory holds secrets, and goes a moment after the end of its run is recorded.
	s.awaitNoRun()
	var all strings.Builder
	Must(s.T, filepath.WalkDir(s.Data, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // It was a temporary directory.
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		fmt.Fprintf(&all, "\n%s\n%s", path, content)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // It was a temporary file.
		}
		return err
	}))
	return all.String()
}

// awaitNoRun returns once no work directory is left, or at once for a server that is stopped.
func (s *Server) awaitNoRun() {
	s.T.Helper()
	Eventually(s.T, "no run is under way", func() bool {
		left, _ := os.ReadDir(filepath.Join(s.Data, "engine", "work")) // It is missing before the first run.
		return s.stop == nil || len(left) == 0
	})
}
