package request_test

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/request"
)

func TestARequestThatPolicyHoldsIsPlannedAfreshWhenItsRootChangesHands(t *testing.T) {
	r := request.New("req-1", request.Draft{Action: request.Sync}, request.Act{})
	r.Entrust(&request.Applier{Deadline: time.Hour})
	r.ApplierPlanned(request.Plan{Policy: &request.Policy{Denials: []string{"No"}}}, "")
	if !r.HeldFor(request.HoldPolicy) {
		t.Fatal(r.WaitingFor())
	}
	if r.Entrust(nil); r.Next() != request.MakePlan || r.CanWaive(request.Person{ID: "w"}) == nil {
		t.Errorf("the next step is %s: %s", r.Next(), r.WaitingFor())
	}
}
