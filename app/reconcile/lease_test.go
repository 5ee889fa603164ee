package reconcile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/monitor/lease"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const day = 24 * time.Hour

// land takes the rig's request through a review.
func (g *rig) land() {
	g.t.Helper()
	g.settle(request.InReview)
	r := g.request()
	must(g.portal.Requests.Approve(g.t.Context(), reviewer, g.id, request.Consent{Seal: r.Seal().String(), Confirm: r.Resource.Name}))
	g.settle(request.Done)
}

// change makes a request for the same resource the rig's.
func (g *rig) change(values forms.Typed, until string) {
	g.id = must(g.portal.Requests.Submit(g.t.Context(), engineer, requests.Submission{Action: request.Update, Resource: g.request().Resource, Answers: values, Until: until, Reason: "For a test"})).ID
}

// pass moves the clock, and reports whether Sutler then asks for a lease's end. That request becomes the rig's.
func (g *rig) pass(d time.Duration) bool {
	g.skipped.Add(int64(d))
	for must(lease.Keeper{Env: g.worker.Env}.CheckNext(g.t.Context())) {
	}
	last := must(g.worker.Store.Requests(g.t.Context(), store.RequestFilter{Scope: store.Scope{All: true}, Resource: g.request().Resource, Limit: 1}))[0]
	asked := last.ID != g.id
	g.id = last.ID
	return asked
}

func (g *rig) leases() []request.Lease {
	return must(g.worker.Store.Leases(g.t.Context(), g.request().Resource))
}

func (g *rig) wantGPUs(n string, leases int) {
	g.t.Helper()
	r := must(g.portal.Resources.Get(g.t.Context(), engineer, g.request().Resource))
	if got := string(r.Values["gpus"]); got != n || len(r.Leases) != leases || r.Sync != resources.Synced {
		g.t.Fatalf("it has %s GPUs and %d leases, and is %s; want %s and %d", got, len(r.Leases), r.Sync, n, leases)
	}
}

func (g *rig) told(words string) (n int) {
	user := must(g.worker.Store.SaveUser(g.t.Context(), access.User{Person: request.Person{ID: "colleague"}}, nil))
	for _, notice := range must(g.worker.Store.Feed(g.t.Context(), store.Feed{User: user, Sees: store.Scope{Teams: []string{"alpha"}}, Limit: 100})) {
		n += strings.Count(notice.Words, words)
	}
	return n
}

func TestAnExpiryTakesBackOnlyTheIncrementAfterOneWarningForEachEnd(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	g.land()
	g.change(forms.Typed{"gpus": "8"}, "30 days")
	g.land()
	g.change(forms.Typed{"gpus": "11", "text": "for good"}, "")
	g.land()
	if g.pass(20*day) || g.told("The end date is") != 0 || g.pass(8*day) || g.pass(time.Hour) || g.told("The end date is") != 1 {
		t.Fatalf("before its end it was asked back, or the team was warned %d times", g.told("The end date is"))
	}

	first := g.leases()[0]
	g.id = must(g.portal.Requests.Extend(t.Context(), engineer, g.request().Resource, first.ID, "")).ID
	g.land()
	if got := g.leases()[0].Until.Sub(first.Until); got != 30*day || g.pass(29*day) || g.told("The end date is") != 2 {
		t.Fatalf("it was extended by %s, with %d warnings", got, g.told("The end date is"))
	}
	g.wantGPUs("11", 1)

	if !g.pass(3 * day) {
		t.Fatal("nothing was asked back")
	}
	g.settle(request.Done)
	if r := g.request(); r.Current.Approvals[0].Rule != settings.ExpiryRule || r.LatestMR() == nil || !strings.Contains(r.Current.Edit.After.Text, "for good") || g.told("has opened a request to take back") != 1 {
		t.Errorf("it ended as %+v", r.Current)
	}
	if g.wantGPUs("3", 0); g.pass(day) {
		t.Error("it was asked back twice")
	}
}

func TestAnExpiryThatDestroysIsReviewedAndComesBackUnlessRejected(t *testing.T) {
	g := newRig(t)
	must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{Amends: g.id, Answers: forms.Typed{}, Until: "a month"}))
	g.land()
	if g.pass(27*day) || !g.pass(5*day) {
		t.Fatal("its deletion was not asked for after a month")
	}
	if g.settle(request.InReview); g.request().Action != request.Delete || !strings.Contains(g.request().Current.Plan.WhyNoRule, "loses data") {
		t.Fatalf("it is asked back as %+v", g.request())
	}
	must(g.portal.Requests.Cancel(t.Context(), engineer, g.id, ""))
	if g.pass(30*time.Minute) || !g.pass(time.Hour) {
		t.Fatal("a cancelled end was not asked for again after an hour")
	}

	expiry := g.id
	g.skipped.Add(int64(time.Second))
	g.id = must(g.portal.Requests.Extend(t.Context(), engineer, g.request().Resource, g.leases()[0].ID, "")).ID
	if phase := new(must(g.worker.Store.Request(t.Context(), expiry))).Phase(); phase != request.Cancelled || g.pass(5*day) {
		t.Fatalf("while an extension is open the end is %s, or is asked for again", phase)
	}
	must(g.portal.Requests.Reject(t.Context(), reviewer, g.id, "No."))
	if !g.pass(time.Minute) {
		t.Fatal("a rejected extension keeps the lease")
	}
	must(g.portal.Requests.Reject(t.Context(), reviewer, g.id, "Keep it."))
	if g.wantGPUs("0", 0); g.pass(day) {
		t.Error("a rejected end was asked for again")
	}
}

func TestARequestLeftOnHoldDoesNotKeepALease(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	g.land()
	g.change(forms.Typed{"gpus": "8"}, "5d")
	g.land()
	g.change(forms.Typed{"fault": "plan"}, "")
	g.settle(request.Held)
	if g.pass(5*day) || !g.pass(day) {
		t.Fatal("the end was not asked for a day late")
	}
	g.settle(request.Done)
	g.wantGPUs("0", 0)
}

// byHand edits the resource's file on main.
func (g *rig) byHand(old, replacement string) {
	repo := testrepo.Clone(g.t, g.bare.Dir)
	repo.Replace(g.request().Slot.File, old, replacement)
	repo.Push()
}

func TestALeaseFollowsEditsByHand(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	g.land()
	g.change(forms.Typed{"gpus": "4"}, "")
	g.land()
	g.change(forms.Typed{"gpus": "12"}, "5d")
	g.land()
	g.byHand("= 12", "= 4")
	g.change(forms.Typed{"gpus": "14"}, "9d")
	g.land()
	g.wantGPUs("14", 1)

	if !g.pass(9 * day) {
		t.Fatal("nothing was asked back")
	}
	g.byHand("= 14", "= 3")
	if _, err := g.portal.Requests.Extend(t.Context(), engineer, g.request().Resource, g.leases()[0].ID, ""); !fault.Is(err, fault.KindConflict) {
		t.Errorf("extending what git has changed gives %v", err)
	}
	if g.settle(request.Held); !g.pass(2 * time.Hour) {
		t.Fatal("an end that is in conflict was not asked for again")
	}
	g.land()
	g.wantGPUs("3", 0)
}
