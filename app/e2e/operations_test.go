package e2e

import (
	"fmt"
	"net/url"
	"path"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
)

func (s *server) freeze(covers, until string) api.Freeze {
	s.t.Helper()
	return decode[api.Freeze](s.call(admin, "POST", "/freezes", api.FreezeWish{Covers: covers, Until: until, Reason: "Moving <racks>"}).expect(201))
}

func (s *server) operations() api.Operations {
	s.t.Helper()
	return decode[api.Operations](s.call(admin, "GET", "/operations", nil).expect(200))
}

func TestAFreezeOrAGracePeriodPutsAnApplyOffAndKeepsItsApproval(t *testing.T) {
	t.Parallel()
	s, resource := newPlain(t, "").start(), "dev/alpha/plain/a"
	r := s.inReview(resource, `{}`)
	s.hold("hold-plan")
	s.approve(reviewer2, r).expect(200)
	eventually(t, "its final plan runs", func() bool { lanes := s.operations().Lanes; return len(lanes) == 1 && lanes[0].Place == "holds" })
	whole := s.freeze(" Dev ", "2 days")
	s.release("hold-plan")
	eventually(t, "it is put off", func() bool { return !s.get(r).NotBefore.IsZero() })
	equal(t, "merged", s.onMain("environments/"+resource+".tfvars"), false)
	contains(t, s.get(r).WaitingFor+s.signIn(beta).text("/new/plain"), "Applies are frozen until", "Applies here are frozen", "Moving <racks>")
	s.stop(syscall.SIGTERM)
	s.start().signIn(admin).post("/freezes/"+whole.ID+"/lift", nil).expect(303)
	s.await(r, "done")

	r = s.await(s.submit(alpha, s.wish("update", resource, `{"url": "x"}`)), "in_review")
	root := s.freeze(resource, time.Now().Add(time.Hour).Format(time.RFC3339))
	s.approve(reviewer2, r).expect(200)
	s.awaitPause(r)
	s.land(s.inReview("dev/alpha/plain/other", `{}`), "done")
	brief := s.freeze("dev", "2s")
	s.call(admin, "POST", "/freezes/"+root.ID+"/lift", nil).expect(204)
	equal(t, "done after the end of the other freeze", s.await(r, "done").WaitingSince.After(brief.Until), true)

	r = s.land(s.await(s.askTo("delete", resource), "in_review"), "done")
	equal(t, "deleted after its grace period", r.WaitingSince.Sub(r.CreatedAt) > 4*time.Second, true)
	s.call(admin, "GET", "/audit", nil).expect(200, "freeze.start", "freeze.lift", "request.pause")
	s.signIn(admin).post("/freezes", url.Values{"covers": {"staging"}, "until": {"01/02/2027"}, "reason": {"Kept"}}).expect(422, "Name an environment", "the year first", "Kept")
}

func TestAnAdminSeesLocksAndRestoresAnEarlierState(t *testing.T) {
	t.Parallel()
	s, state := startNotes(t, nil), "/resources/"+note+"/state"
	versions := func() []api.StateVersion {
		return decode[[]api.StateVersion](s.call(admin, "GET", state, nil).expect(200))
	}
	r := s.inReview(note, `{"text": "first"}`)
	s.hold("hold-apply")
	s.approve(reviewer2, r).expect(200)
	eventually(t, "the state is locked", func() bool { return len(s.operations().Locks) == 1 })
	now := s.operations()
	equal(t, "who holds what", []string{now.Locks[0].Root, now.Locks[0].Request, now.Lanes[0].Request.ID, fmt.Sprint(now.Locks[0].Live)}, []string{note, r.ID, r.ID, "true"})
	s.release("hold-apply")
	s.await(r, "done")
	first := versions()[0]
	s.land(s.await(s.submit(alpha, s.wish("update", note, `{"text": "second"}`)), "in_review"), "done")
	latest := versions()[0].Version

	download := s.signIn(admin).page(fmt.Sprint(state, "/", first.Version)).expect(200, `"first"`)
	contains(t, download.header.Get("Content-Disposition"), "attachment")
	absent(t, download.body, "second")
	s.call(admin, "POST", state+"/restore", api.Restoring{Version: first.Version, Latest: latest, Reason: "Lost"}).expect(422, "confirm")
	restore := api.Restoring{Version: first.Version, Latest: latest, Confirm: path.Base(note), Reason: "Lost"}
	s.call(admin, "POST", state+"/restore", restore).expect(204)
	s.call(admin, "POST", state+"/restore", restore).expect(409, "changed since you looked")
	equal(t, "the version in use", []int64{versions()[0].Version, versions()[0].RestoredFrom}, []int64{latest + 1, first.Version})
	serial := func(version int64) int {
		return decode[struct{ Serial int }](s.call(admin, "GET", fmt.Sprint(state, "/", version), nil).expect(200)).Serial
	}
	equal(t, "its serial", serial(latest+1), serial(latest)+1)
	eventually(t, "it is checked", func() bool { return !s.resource(note).Checking })
	equal(t, "sync", s.resource(note).Sync, "drifted")
	s.land(s.await(s.askTo("sync", note), "in_review"), "done")
	s.call(admin, "GET", "/audit", nil).expect(200, "state.download", "state.restore", "Lost")
}
