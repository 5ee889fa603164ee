package store_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// linking is a request for the resource user, whose field takes the output host of each of the targets.
func (f *fixture) linking(id string, action request.Action, user request.ResourceID, targets ...request.ResourceID) request.Request {
	d := request.Draft{Action: action, Resource: user, Root: request.RootID(user.String())}
	d.Linking.Taken = map[string]json.RawMessage{}
	var links []request.Link
	for _, target := range targets {
		links = append(links, request.Link{Field: target.Name, To: target, Output: "host"})
		d.Linking.Taken[target.Name] = json.RawMessage(`"old"`)
	}
	d.Edit.After = request.Holding("a = 1").WithLinks(links)
	return request.New(request.ID(id), d, request.Act{By: request.Person{ID: "author"}, At: f.now()})
}

// publishWithHost closes a claimed request as applied, with that output.
func (f *fixture) publishWithHost(claim store.Claim, r request.Request, host string) {
	f.t.Helper()
	resource := request.Resource{
		ID: r.Resource, Applied: r.Current.Edit.After.Text, Outputs: []request.Output{{Name: "host", Value: json.RawMessage(`"` + host + `"`)}},
	}
	f.record(claim, func(r *request.Request) {
		r.Current.Plan, r.Current.Apply = &request.Plan{}, &request.Apply{Result: request.Succeeded}
		r.Work().Published(nil, f.now())
	}, store.Publication{Resource: &resource})
}

func (f *fixture) landWithHost(r request.Request, host string) {
	f.t.Helper()
	f.publishWithHost(f.claimed(r), r, host)
}

func isConflict(err error) bool { return fault.Is(err, fault.KindConflict) }

func TestOfALinkAndADeletionThatRaceOnlyOneIsStored(t *testing.T) {
	f := open(t)
	for round := range 5 {
		target := addressIn("alpha", fmt.Sprint("target-", round))
		f.landWithHost(f.linking("make-"+target.Name, request.Create, target), "old")
		var deleted atomic.Bool
		won := f.race(isConflict, func(i int) error {
			id := fmt.Sprint("req-", round, "-", i)
			if i != round {
				return f.Create(f.ctx, f.linking(id, request.Create, addressIn("alpha", id), target), store.Idempotency{})
			}
			deletion := request.Draft{Action: request.Delete, Resource: target}
			err := f.Create(f.ctx, request.New(request.ID(id), deletion, request.Act{At: f.now()}), store.Idempotency{})
			deleted.Store(err == nil)
			return err
		})
		users, err := f.Users(f.ctx, target)
		f.want(err, nil)
		onlyDeletion, onlyLinks := deleted.Load() && won == 1 && len(users) == 0, !deleted.Load() && won == 7 && len(users) == 7
		if !onlyDeletion && !onlyLinks {
			t.Errorf("deleted: %v, with %d requests stored and %d users", deleted.Load(), won, len(users))
		}
	}
}

func TestRequestsThatRaceCannotCloseACycle(t *testing.T) {
	f := open(t)
	at := func(i int) request.ResourceID { return addressIn("alpha", fmt.Sprint("hop-", i%8)) }
	for i := range 8 {
		f.landWithHost(f.linking(fmt.Sprint("make-", i), request.Create, at(i)), "old")
	}
	won := f.race(isConflict, func(i int) error {
		return f.Create(f.ctx, f.linking(fmt.Sprint("link-", i), request.Update, at(i), at(i+1)), store.Idempotency{})
	})
	if won != 7 {
		t.Errorf("%d links of a ring of 8 were stored, want 7", won)
	}
}

func TestAResourceCanGoOnlyAlongWithItsUsers(t *testing.T) {
	f := open(t)
	target, user := addressIn("alpha", "target"), addressIn("alpha", "user")
	f.landWithHost(f.linking("make-target", request.Create, target), "old")
	f.landWithHost(f.linking("make-user", request.Create, user, target), "old")
	if err := f.Create(f.ctx, f.asking("too-early", request.Delete, target), store.Idempotency{}); !isConflict(err) {
		t.Fatalf("deleting what is in use: %v", err)
	}
	if err := f.ReleaseEntry(f.ctx, target, audit.Entry{}); !isConflict(err) {
		t.Fatalf("taking back what is in use: %v", err)
	}

	f.claimed(f.asking("delete-user", request.Delete, user))
	f.claimed(f.asking("delete-target", request.Delete, target))
	_, err := f.Update(f.ctx, "delete-user", cancel)
	f.want(err, nil)
	usage, err := f.Usage(f.ctx, target)
	if err != nil || !slices.Equal(usage.Staying, []request.ResourceID{user}) {
		t.Errorf("after the user's deletion was cancelled: %+v, %v", usage, err)
	}
}

func TestAUserIsStaleForAsLongAsTheOutputDiffersFromWhatItTook(t *testing.T) {
	f := open(t)
	target, user := addressIn("alpha", "target"), addressIn("beta", "user")
	wantStale := func(when string, want bool) {
		t.Helper()
		checked, err := f.Checked(f.ctx, user)
		if err != nil || checked.UsesStale != want {
			t.Errorf("%s: stale is %v (%v), want %v", when, checked.UsesStale, err, want)
		}
	}
	f.landWithHost(f.linking("make-target", request.Create, target), "old")
	making := f.linking("make-user", request.Create, user, target)
	claim := f.claimed(making)
	f.landWithHost(f.linking("change-1", request.Update, target), "new")
	f.publishWithHost(claim, making, "own")
	wantStale("after a change during its own apply", true)

	keeping := f.linking("keep-value", request.Update, user, target)
	keeping.Current.Linking = request.Linking{}
	f.landWithHost(keeping, "own")
	wantStale("after an apply that took no output", true)

	f.landWithHost(f.linking("change-2", request.Update, target), "old")
	wantStale("after the output changed back", false)
}
