package api_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestAnAdminSeesLocksAndRestoresAnEarlierState(t *testing.T) {
	t.Parallel()
	s, state := StartNotes(t, nil), "/resources/"+Note+"/state"
	versions := func() []api.StateVersion {
		return Decode[[]api.StateVersion](s.Call(Admin, "GET", state, nil).Expect(200))
	}
	r := s.InReview(Note, `{"text": "first"}`)
	s.Engine.Hold("apply")
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "the state is locked", func() bool { return len(s.Operations().Locks) == 1 })
	now := s.Operations()
	Equal(t, "who holds what", []string{now.Locks[0].Root, now.Locks[0].Request, now.Lanes[0].Request.ID, fmt.Sprint(now.Locks[0].Live)}, []string{Note, r.ID, r.ID, "true"})
	s.Engine.Release("apply")
	s.Await(r, "done")
	first := versions()[0]
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "second"}`)), "in_review"), "done")
	latest := versions()[0].Version

	download := s.SignIn(Admin).Page(fmt.Sprint(state, "/", first.Version)).Expect(200, `"first"`)
	Contains(t, download.Header.Get("Content-Disposition"), "attachment")
	Absent(t, download.Body, "second")
	s.Call(Admin, "POST", state+"/restore", api.Restoring{Version: first.Version, Latest: latest, Reason: "Lost"}).Expect(422, "confirm")
	restore := api.Restoring{Version: first.Version, Latest: latest, Confirm: path.Base(Note), Reason: "Lost"}
	s.Call(Admin, "POST", state+"/restore", restore).Expect(204)
	s.Call(Admin, "POST", state+"/restore", restore).Expect(409, "changed since you looked")
	Equal(t, "the version in use", []int64{versions()[0].Version, versions()[0].RestoredFrom}, []int64{latest + 1, first.Version})
	serial := func(version int64) int {
		return Decode[struct{ Serial int }](s.Call(Admin, "GET", fmt.Sprint(state, "/", version), nil).Expect(200)).Serial
	}
	Equal(t, "its serial", serial(latest+1), serial(latest)+1)
	Eventually(t, "it is checked", func() bool { return !s.Resource(Note).Checking })
	Equal(t, "sync", s.Resource(Note).Sync, "drifted")
	s.Land(s.Await(s.AskTo("sync", Note), "in_review"), "done")
	s.Call(Admin, "GET", "/audit", nil).Expect(200, "state.download", "state.restore", "Lost")
}
