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
)

func (s *server) startHeldApply() api.Request {
	s.t.Helper()
	r := s.inReview(note, `{}`)
	s.hold("hold-apply")
	s.approve(reviewer2, r).expect(200)
	browser := s.signIn(alpha)
	eventually(s.t, "the log shows the apply while it runs", func() bool {
		return strings.Contains(browser.text("/requests/"+r.ID), "(local-exec): the effect has begun")
	})
	return r
}

func TestAnApplyOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newNotes(t, nil)
			s.args = append(s.args, "--drain=0s")
			r := s.start().startHeldApply()
			s.decide(alpha, "cancel", r, nil).expect(409, "being applied")
			_, err := s.command(s.scratch, "state", "unlock", note)
			contains(t, fmt.Sprint(err), "is applying")

			// The apply goes on to save its state while the backend is down.
			s.stop(signal)
			s.release("hold-apply")
			s.start()
			s.await(r, "done")
			equal(t, "effects", s.effects(), []string{"one"})
			equal(t, "copies of a log line", strings.Count(s.signIn(alpha).text("/requests/"+r.ID), "(local-exec): the effect has begun"), 1)
			equal(t, "a plan afterwards", s.await(s.submit(alpha, s.wish("sync", note, `{}`)), "in_review").Plan, &api.Plan{})
		})
	}
}

// The moments of the kills differ from run to run even with one seed. What must hold does not.
func TestKillingTheServerAtAnyMomentLosesNoRequest(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	random := rand.New(rand.NewPCG(1, 2))
	var requests []api.Request
	var names []string
	for round := range 12 {
		if round < 6 {
			names = append(names, fmt.Sprint("note-", round))
			requests = append(requests, s.submit(alpha, s.wish("create", "dev/alpha/note/"+names[round], `{}`)))
		}
		for _, r := range requests {
			if r = s.get(r); r.Phase == "in_review" {
				s.approve(reviewer2, r).expect(200)
			}
		}
		<-time.After(time.Duration(random.IntN(900)) * time.Millisecond)
		s.stop(syscall.SIGKILL)
		s.start()
	}
	for _, r := range requests {
		if len(s.get(r).ApprovedBy) == 0 {
			s.approve(reviewer2, s.await(r, "in_review")).expect(200)
		}
		s.await(r, "done")
	}
	equal(t, "effects", slices.Sorted(slices.Values(s.effects())), names)
	equal(t, "merges", s.git("rev-list", "--count", "--merges", "main"), "6")
	s.signIn(admin).page("/merge-requests/7").expect(404)
	s.git("fsck", "--strict")
}
