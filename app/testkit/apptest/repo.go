package apptest

import (
	"strings"

	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// Clone returns a new clone of the embedded forge's repo.
func (s *Server) Clone() testrepo.Checkout { return testrepo.Clone(s.T, s.Repo) }

// Git runs git in the embedded forge's own repo.
func (s *Server) Git(args ...string) string {
	s.T.Helper()
	return testrepo.Checkout{T: s.T, Dir: s.Repo}.Git(args...)
}

// OnMain reports whether main has the file.
func (s *Server) OnMain(file string) bool { return s.Git("ls-tree", "main", file) != "" }

// OnMainText returns a file's exact bytes.
func (s *Server) OnMainText(file string) string {
	s.T.Helper()
	out, err := Run(s.T, s.Repo, nil, "git", "show", "main:"+file)
	Must(s.T, err)
	return out
}

// AwaitOnlyBranches returns once the embedded forge has no others. Sutler updates a merge request after the request has ended, and
// deletes its branch last.
func (s *Server) AwaitOnlyBranches(names ...string) {
	s.T.Helper()
	Eventually(s.T, "the other branches are gone", func() bool {
		return s.Git("branch", "--format=%(refname:short)") == strings.Join(names, "\n")
	})
}

// ConfigureDev adds blocks to dev.
func (s *Server) ConfigureDev(blocks string) {
	repo := s.Clone()
	repo.Replace("sutler.hcl", `apply     = "auto"`, `apply     = "auto"`+"\n"+blocks)
	repo.Push()
}
