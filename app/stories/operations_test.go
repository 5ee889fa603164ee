package stories

import (
	"net/url"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestAFreezeOrAGracePeriodPutsAnApplyOffAndKeepsItsApproval(t *testing.T) {
	t.Parallel()
	s, resource := newPlain(t, "").Start(), "dev/alpha/plain/a"
	r := s.InReview(resource, `{}`)
	s.Engine.Hold("plan")
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "its final plan runs", func() bool { lanes := s.Operations().Lanes; return len(lanes) == 1 && lanes[0].Place == "holds" })
	whole := s.Freeze(" Dev ", "2 days")
	s.Engine.Release("plan")
	Eventually(t, "it is put off", func() bool { return !s.Get(r).NotBefore.IsZero() })
	Equal(t, "merged", s.OnMain("environments/"+resource+".tfvars"), false)
	Contains(t, s.Get(r).WaitingFor+s.SignIn(Beta).Text("/new/plain"), "has frozen changes until", "Changes here are frozen", "Moving <racks>")
	s.Stop(syscall.SIGTERM)
	s.Start().SignIn(Admin).Post("/freezes/"+whole.ID+"/lift", nil).Expect(303)
	s.Await(r, "done")

	r = s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"url": "x"}`)), "in_review")
	root := s.Freeze(resource, time.Now().Add(time.Hour).Format(time.RFC3339))
	s.Approve(Reviewer2, r).Expect(200)
	s.AwaitPause(r)
	s.Land(s.InReview("dev/alpha/plain/other", `{}`), "done")
	brief := s.Freeze("dev", "10m")
	s.Call(Admin, "POST", "/freezes/"+root.ID+"/lift", nil).Expect(204)
	Eventually(t, "it waits for the other freeze", func() bool { return s.Get(r).NotBefore.Before(root.Until) })
	s.Skip(10 * time.Minute)
	Equal(t, "done after the end of the other freeze", s.Await(r, "done").WaitingSince.After(brief.Until), true)

	r = s.Await(s.AskTo("delete", resource), "in_review")
	s.Decide(Reviewer2, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
	s.AwaitPause(r)
	s.Skip(time.Hour)
	r = s.Await(r, "done")
	Equal(t, "deleted after its grace period", r.WaitingSince.Sub(r.CreatedAt) > time.Hour, true)
	s.Call(Admin, "GET", "/audit", nil).Expect(200, "freeze.start", "freeze.lift", "request.pause")
	s.SignIn(Admin).Post("/freezes", url.Values{"covers": {"staging"}, "until": {"01/02/2027"}, "reason": {"Kept"}}).Expect(422, "Name an environment", "the year first", "Kept")
}
