package requests_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

func withCapacity(totals string) string {
	return `
team "alpha" { groups = ["ml"] }
team "beta" { groups = ["ml"] }
kind "note" { module = "modules/note" }
environment "dev" {
  capacity "gpus" {
    kind  = "note"
    field = "gpus"
    ` + strings.ReplaceAll(totals, ";", "\n") + `
  }
}`
}

func member(g *portaltest.Rig) access.Actor {
	a, _ := access.Resolve(access.User{Person: request.Person{ID: "member"}, Groups: []string{"ml"}}, must(g.Source.Main()).Catalog)
	return a
}

func askFor(g *portaltest.Rig, team, name string, values forms.Typed) (request.Request, error) {
	id := request.ResourceID{Environment: "dev", Team: team, Kind: "note", Name: name}
	return g.Requests.Submit(g.T.Context(), member(g), requests.Submission{Action: request.Create, Resource: id, Answers: values, Reason: "For a test"})
}

func TestOfRequestsRacingForTheLastGPUsExactlyOneWins(t *testing.T) {
	g := portaltest.New(t, withCapacity("total = 16"))
	must(askFor(g, "alpha", "first", forms.Typed{"gpus": "8"}))
	for round := range 10 {
		var racing sync.WaitGroup
		var won atomic.Int64
		open := make([]request.Request, 8)
		for i := range open {
			if i%2 == 0 {
				open[i] = must(askFor(g, "alpha", fmt.Sprintf("amended-%d-%d", round, i), forms.Typed{}))
			}
		}
		for i := range open {
			racing.Go(func() {
				var err error
				if i%2 == 0 {
					_, err = g.Requests.Submit(t.Context(), member(g), requests.Submission{Amends: open[i].ID, Answers: forms.Typed{"gpus": "8"}})
				} else {
					open[i], err = askFor(g, "beta", fmt.Sprintf("new-%d-%d", round, i), forms.Typed{"gpus": "8"})
				}
				if err == nil {
					won.Add(1)
				} else if !fault.Is(err, fault.KindConflict) || !strings.Contains(err.Error(), "only 0 free of the 16 gpus in dev: 0 are allocated and 16 requested") {
					t.Errorf("a loser is told: %v", err)
				}
			})
		}
		if racing.Wait(); won.Load() != 1 {
			t.Fatalf("in round %d, %d won", round, won.Load())
		}
		for _, r := range open {
			if r.ID != "" {
				must(g.Requests.Cancel(t.Context(), member(g), r.ID, ""))
			}
		}
	}
}

func TestEachTotalHoldsByItself(t *testing.T) {
	g := portaltest.New(t, withCapacity(`total = 10; per_team = 4; teams = { Beta = 9 }; by = "text"; totals = { A100 = 5, h100 = 8 }`))
	for i, tt := range []struct{ team, kind, gpus, want string }{
		{"alpha", "a100", "5", "only 4 free of the 4 gpus of team alpha in dev"},
		{"alpha", "A100 ", "4", "<nil>"},
		{"beta", "a100", "2", "only 1 free of the 5 a100 gpus in dev"},
		{"beta", "t4", "1", "only 0 free of the 0 t4 gpus in dev"},
		{"beta", "t4", "0", "<nil>"},
		{"beta", "h100", "-4", "needs an amount of 0 or more"},
		{"beta", "h100", "7", "only 6 free of the 10 gpus in dev"},
		{"beta", "h100", "6", "<nil>"},
	} {
		if _, err := askFor(g, tt.team, fmt.Sprint("n", i), forms.Typed{"text": tt.kind, "gpus": tt.gpus}); !strings.Contains(fmt.Sprint(err), tt.want) {
			t.Errorf("%v gives %v", tt, err)
		}
	}
}
