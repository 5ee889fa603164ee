package request_test

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestARequestThatPolicyHoldsIsPlannedAfreshWhenItsRootChangesHands(t *testing.T) {
	r := request.New("req-1", request.Draft{Action: request.Sync}, request.Act{})
	r.Delegation().SetApplier(&request.Applier{Deadline: time.Hour})
	r.Delegation().ApplierPlanned(request.Plan{Policy: &request.Policy{Denials: []string{"No"}}}, "")
	if !r.HeldFor(request.HoldPolicy) {
		t.Fatal(r.Wording().WaitingFor())
	}
	if r.Delegation().SetApplier(nil); r.Next() != request.MakePlan || r.Review().CanWaive(request.Person{ID: "w"}) == nil {
		t.Errorf("the next step is %s: %s", r.Next(), r.Wording().WaitingFor())
	}
}

func TestAReportThatWasUnderWayDoesNotStandForALaterInvitationOrAnswer(t *testing.T) {
	for name, change := range map[string]func(*request.Request){
		"invitation": func(r *request.Request) { r.Delegation().AuthorizeApply(time.Unix(1, 0)) },
		"answer":     func(r *request.Request) { r.Review().Answered(request.Answer{Comment: 1}) },
	} {
		r := request.New("req-1", request.Draft{Action: request.Create, Edit: request.Edit{After: request.Holding("a = 1")}}, request.Act{})
		r.Delegation().SetApplier(&request.Applier{})
		r.Proposal().Proposed(request.MR{Number: 1}, "head", time.Time{})
		r.Delegation().ApplierPlanned(request.Plan{Rule: "any"}, "")
		r.Lane = true
		told := r.Proposal().ReportKey(0)
		if change(&r); r.Proposal().ReportKey(0) == told {
			t.Errorf("the %s leaves the standing at %q", name, told)
		}
	}
}
