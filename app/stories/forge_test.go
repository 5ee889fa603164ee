package stories

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func awaitApprovalCheck(s OnForge, number int, want forge.CheckState) {
	s.T.Helper()
	forgetest.Await(s.T, "the approval check is "+string(want), func() bool { return s.Site.MRs()[number-1].Checks[forge.ApprovalCheck] == want })
}

// awaitLooks returns once a look at the forge that began after the call has ended.
func awaitLooks(s OnForge) {
	s.T.Helper()
	fetches := func() int { return len(s.Site.Line.Calls(forgetest.Listing)) }
	before := fetches()
	Eventually(s.T, "the forge has been polled", func() bool { return fetches() >= before+4 })
}

func checkout(s OnForge, r api.Request) testrepo.Checkout {
	s.T.Helper()
	repo := s.Site.Clone(s.T)
	repo.Git("checkout", "--quiet", "sutler/"+r.ID+"/1")
	return repo
}

func TestAnInstallationMovesToAForgeOnceNoRequestIsOpen(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	s.Land(s.InReview(Note, `{"gpus": 1}`), "done")
	open := s.InReview("dev/alpha/note/two", `{}`)
	s.Stop(syscall.SIGTERM)
	site, embedded := forgetest.StartGitLab(t, s.Clone().Dir), s.Env
	s.Args = nil
	_, err := OnForge{Server: s, Site: site}.Connect(site.Settings).Command(s.Scratch, "serve", "--listen", "127.0.0.1:0")
	Contains(t, fmt.Sprint(err), open.ID, "are open on the embedded forge")

	s.Env = embedded
	s.Start().Decide(Alpha, "cancel", open, nil).Expect(200)
	s.Stop(syscall.SIGTERM)
	moved := OnForge{Server: s, Site: site}.Connect(site.Settings)
	s.Start()
	changed := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 2}`)), "in_review")
	moved.AwaitComment(s.Land(changed, "done"), "Done")
	Equal(t, "GPUs", s.Output(Note, "gpus"), "2")
	Contains(t, s.SignIn(Alpha).Text("/merge-requests/1"), "Merged")
}
