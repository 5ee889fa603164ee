package reconcile_test

import (
	"context"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/applier/external"
)

// diskPlan is what an external applier reports for the disk that askForDisk asks for.
const diskPlan = `{
  "format_version": "1.2", "terraform_version": "1.11.5", "planned_values": {},
  "variables": {"disks": {"value": {"one": {}}}},
  "resource_changes": [{
    "address": "terraform_data.disk[\"one\"]", "mode": "managed", "type": "terraform_data", "name": "disk", "index": "one",
    "change": {"actions": ["create"], "before": null, "after": {}}
  }]
}`

// approvedForAnApplier returns a rig whose request has its last approval, which no worker has seen yet.
func approvedForAnApplier(t *testing.T) *rig {
	t.Helper()
	g := newRig(t)
	g.askForDisk(nil, "applier = \"external\"\nexternal { gate = true }")
	g.settle(request.Planning)
	r := g.request()
	must(external.NewReports(g.worker.Env).Plan(t.Context(), r.Root, r.Branch().Head, []byte(diskPlan)))
	g.settle(request.InReview)
	g.approve()
	return g
}

func (g *rig) askTheGate(ctx context.Context) error {
	r := g.request()
	by := request.Act{By: request.TheApplier, At: g.worker.Now()}
	_, err := external.NewReports(g.worker.Env).Gate(ctx, r.Root, r.Branch().Head, []byte(diskPlan), by)
	return err
}

func TestTheGateWaitsForAWorkerThatIsSlowToTakeAFreeLane(t *testing.T) {
	g := approvedForAnApplier(t)
	advanced := make(chan error, 1)
	time.AfterFunc(4*time.Second, func() { advanced <- g.worker.Advance(t.Context(), g.id, store.Applies) })
	if err := g.askTheGate(t.Context()); err != nil {
		t.Errorf("the gate says %v", err)
	}
	if err := <-advanced; err != nil {
		t.Fatal(err)
	}
	if r := g.request(); r.Phase() != request.Applying {
		t.Errorf("the request is %s", r.Phase())
	}
}

func TestTheGateDoesNotWaitWhereNoTurnIsComing(t *testing.T) {
	for name, obstruct := range map[string]func(*rig){"behind a repair": (*rig).blockRoot, "in a freeze": (*rig).startFreeze} {
		t.Run(name, func(t *testing.T) {
			g := approvedForAnApplier(t)
			obstruct(g)
			// No worker runs, so a gate that waited for one would outlast its caller.
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			if err := g.askTheGate(ctx); !fault.Is(err, fault.KindConflict) {
				t.Errorf("the gate says %v", err)
			}
		})
	}
}

func TestTheGateRefusesAnInvitedRequestInAFreeze(t *testing.T) {
	g := approvedForAnApplier(t)
	if r := g.advance(); !r.Delegation().ApplyAuthorized() {
		t.Fatal(r.Wording().WaitingFor())
	}
	g.startFreeze()
	if err := g.askTheGate(t.Context()); !fault.Is(err, fault.KindConflict) || g.request().Current.Pause == nil {
		t.Errorf("the gate says %v, and the request: %s", err, g.request().Wording().WaitingFor())
	}
}
