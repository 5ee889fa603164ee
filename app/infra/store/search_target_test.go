package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

func TestASearchFindsWhatIsInATargetOrCountsAsBeingThere(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, time.Now)
	for name, target := range map[string]string{"earlier": "", "in-eu": "eu", "in-eu-2": "eu-2", "in-us": "us"} {
		draft := request.Draft{Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "dns", Name: name}}
		draft.Slot.Target = target
		if err := s.Create(t.Context(), request.New(request.ID(name), draft, request.Act{At: time.Now()}), store.Idempotency{}); err != nil {
			t.Fatal(err)
		}
	}
	for kind, want := range map[string][]request.ID{"dns": {"earlier", "in-eu"}, "bucket": {"in-eu"}} {
		search := store.Search{Target: "eu", ImpliedInTarget: []request.ResourceID{{Environment: "dev", Kind: kind}}}
		found, err := s.Requests(t.Context(), store.RequestFilter{Scope: store.Scope{All: true}, Search: search, Limit: 9})
		var got []request.ID
		for _, r := range found {
			got = append(got, r.ID)
		}
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with the earlier resources of %s in eu, it finds %v (%v), want %v", kind, got, err, want)
		}
	}
}
