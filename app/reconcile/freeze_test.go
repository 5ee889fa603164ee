package reconcile_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// lookedAt is a forge that tells a test of each look at a merge request.
type lookedAt struct {
	forge.Forge
	onLook func()
}

func (f lookedAt) Find(ctx context.Context, branch string, number int) (forge.MR, error) {
	f.onLook()
	return f.Forge.Find(ctx, branch, number)
}

func (g *rig) startFreeze() {
	g.t.Helper()
	freeze := store.Freeze{ID: "freeze", Environment: "dev", Reason: "A launch", Until: g.worker.Now().AddDate(0, 0, 30).Truncate(time.Second)}
	if err := g.worker.Store.StartFreeze(g.t.Context(), freeze, audit.Entry{}); err != nil {
		g.t.Error(err)
	}
}

func (g *rig) liftFreeze() {
	g.t.Helper()
	if err := g.worker.Store.LiftFreeze(g.t.Context(), "freeze", audit.Entry{}); err != nil {
		g.t.Fatal(err)
	}
}

// landsOnlyAfterTheFreeze advances an approved request into a freeze, and then lifts that.
func (g *rig) landsOnlyAfterTheFreeze(meanwhile string) {
	g.t.Helper()
	r := g.advance()
	if r.Current.Pause == nil || r.Lane || len(r.Current.Approvals) != 1 {
		g.t.Fatalf("in the freeze the request is %s: %s", r.Phase(), r.Wording().WaitingFor())
	}
	g.check(meanwhile)
	g.liftFreeze()
	g.settle(request.Done)
	g.check(landedOnce)
}

func TestAFreezeThatBeginsAfterTheFinalPlanStopsTheMerge(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	freeze := sync.OnceFunc(g.startFreeze)
	g.worker.Forge = lookedAt{g.forge, func() {
		if g.request().Current.Cleared { // The first such look comes once it has the turn to merge.
			freeze()
		}
	}}
	g.landsOnlyAfterTheFreeze("1 MRs, 1 branches, 0 merges, 0 applies")
}

func TestAFreezeThatBeginsDuringTheMergeStopsTheApply(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.forge.beforeMerge = g.startFreeze
	g.landsOnlyAfterTheFreeze("1 MRs, 0 branches, 1 merges, 0 applies")
}
