package requests_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

func TestOfRequestsForDifferentKindsRacingForTheLastGPUsExactlyOneWins(t *testing.T) {
	const kinds = 6
	var declared, counts string
	for i := range kinds {
		declared += fmt.Sprintf("kind \"k%d\" { module = \"modules/note\" }\n", i)
		counts += fmt.Sprintf("counts \"k%d\" { field = \"gpus\" }\n", i)
	}
	g := portaltest.New(t, declared+`
team "alpha" { groups = ["ml"] }
environment "dev" {
  capacity "gpus" {
    total = 8
`+counts+`
  }
}`)
	for round := range 5 {
		var racing sync.WaitGroup
		var won atomic.Int64
		var winner atomic.Value
		for i := range kinds {
			id := request.ResourceID{Environment: "dev", Team: "alpha", Kind: fmt.Sprint("k", i), Name: fmt.Sprint("n", round)}
			sub := requests.Submission{Action: request.Create, Resource: id, Answers: forms.Typed{"gpus": "8"}, Reason: "For a test"}
			racing.Go(func() {
				r, err := g.Requests.Submit(t.Context(), member(g), sub)
				if err == nil {
					won.Add(1)
					winner.Store(r.ID)
				} else if !fault.Is(err, fault.KindConflict) {
					t.Errorf("a loser is told: %v", err)
				}
			})
		}
		racing.Wait()
		if won.Load() != 1 {
			t.Fatalf("in round %d, %d won", round, won.Load())
		}
		id, _ := winner.Load().(request.ID)
		must(g.Requests.Cancel(t.Context(), member(g), id, ""))
	}
}
