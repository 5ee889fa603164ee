package store_test

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

func TestAnAdmissionWaitsForOneOfAnotherKindAndThenSeesItsRequest(t *testing.T) {
	f := open(t)
	create := func(kind string, decide func(request.CapacityUsage) error) error {
		id := request.ResourceID{Environment: "dev", Team: "alpha", Kind: kind, Name: "a"}
		draft := request.Draft{Action: request.Create, Resource: id, Root: request.RootID(kind)}
		r := request.New(request.ID("req-"+kind), draft, request.Act{By: request.Person{ID: "author"}, At: f.now()})
		return f.Create(f.ctx, r, store.Idempotency{}, store.Admission{Kinds: []string{"notebook", "quota"}, Decide: decide})
	}
	var seen []request.Request
	decided, second := make(chan struct{}), make(chan error, 1)
	f.want(create("quota", func(request.CapacityUsage) error {
		go func() {
			second <- create("notebook", func(inUse request.CapacityUsage) error {
				seen = inUse.Open
				close(decided)
				return nil
			})
		}()
		select {
		case <-decided:
		case <-time.After(500 * time.Millisecond): // Nothing signals that the other is waiting for the lock.
		}
		return nil
	}), nil)
	f.want(<-second, nil)
	if len(seen) != 1 || seen[0].ID != "req-quota" {
		t.Errorf("the second admission saw %d requests, and should have seen the first", len(seen))
	}
}
