package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func startHeldApply(s *Server) api.Request {
	s.T.Helper()
	r := s.InReview(Note, `{}`)
	s.Engine.Hold("apply")
	s.Approve(Reviewer2, r).Expect(200)
	browser := s.SignIn(Alpha)
	Eventually(s.T, "the log shows the apply while it runs", func() bool {
		return strings.Contains(browser.Text("/requests/"+r.ID), "(local-exec): the effect has begun")
	})
	return r
}

func TestAnApplyOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := NewNotes(t, nil)
			s.Args = append(s.Args, "--drain=0s")
			r := startHeldApply(s.Start())
			s.Decide(Alpha, "cancel", r, nil).Expect(409, "being applied")
			_, err := s.Command(s.Scratch, "state", "unlock", Note)
			Contains(t, fmt.Sprint(err), "is being applied")

			// The apply goes on to save its state while the backend is down.
			s.Stop(signal)
			s.Engine.Release("apply")
			s.Start()
			s.Await(r, "done")
			Equal(t, "effects", s.Effects(), []string{"one"})
			Equal(t, "copies of a log line", strings.Count(s.SignIn(Alpha).Text("/requests/"+r.ID), "(local-exec): the effect has begun"), 1)
			Equal(t, "a plan afterwards", s.Await(s.Submit(Alpha, s.Submission("sync", Note, `{}`)), "in_review").Plan, &api.Plan{})
		})
	}
}

// The moments of the kills differ from run to run even with one seed. What must hold does not.
func TestKillingTheServerAtAnyMomentLosesNoRequest(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	random := rand.New(rand.NewPCG(1, 2))
	var requests []api.Request
	var names []string
	for round := range 12 {
		if round < 6 {
			names = append(names, fmt.Sprint("note-", round))
			requests = append(requests, s.Submit(Alpha, s.Submission("create", "dev/alpha/note/"+names[round], `{}`)))
		}
		for _, r := range requests {
			if r = s.Get(r); r.Phase == "in_review" {
				s.Approve(Reviewer2, r).Expect(200)
			}
		}
		<-time.After(time.Duration(random.IntN(900)) * time.Millisecond)
		s.Stop(syscall.SIGKILL)
		s.Start()
	}
	for _, r := range requests {
		if len(s.Get(r).ApprovedBy) == 0 {
			s.Approve(Reviewer2, s.Await(r, "in_review")).Expect(200)
		}
		s.Await(r, "done")
	}
	Equal(t, "effects", slices.Sorted(slices.Values(s.Effects())), names)
	Equal(t, "merges", s.Git("rev-list", "--count", "--merges", "main"), "6")
	s.SignIn(Admin).Page("/merge-requests/7").Expect(404)
	s.Git("fsck", "--strict")
}
