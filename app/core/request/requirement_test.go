package request_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

var (
	leadFirst = Requirement{Name: "lead", Role: RoleLeads("alpha"), Count: 1, Who: "the leads of team alpha", First: true}
	network   = Requirement{Name: "network", Role: RoleApprovers("prod", "network"), Count: 1, Who: "the network approvers"}
)

func inReviewWith(others ...Requirement) *Request {
	r := submitted()
	propose(r)
	r.Work().Planned(Plan{Seal: seal, Rules: dev, At: noon, Demands: Demands{Approvals: 1, Others: others, RemindAfter: time.Hour}})
	return r
}

func approveAs(r *Request, person string, roles ...string) error {
	return r.Review().Approve(by(person), roles, Consent{Seal: seal.String()})
}

func seating(r *Request) string {
	var seats []string
	for _, t := range r.Review().Tallies() {
		var names []string
		for _, a := range t.Given {
			names = append(names, a.By.Name)
		}
		seats = append(seats, fmt.Sprint(t.Name, names))
	}
	return strings.Join(seats, " ")
}

// called takes the request's new events, and names those of the approvers whom their notices are for.
func called(r *Request) string {
	readers := []Reader{{ID: "lead", Roles: []string{leadFirst.Role}}, {ID: "net", Roles: []string{network.Role}}, {ID: "rev", Reviews: true}}
	var names []string
	for _, event := range r.NewEvents {
		for _, reader := range readers {
			if event.Topic != "" && r.Wording().Notice(event).Concerns(reader) {
				names = append(names, reader.ID)
			}
		}
	}
	r.EventsSaved()
	return strings.Join(names, " ")
}

func TestSomeoneWithTwoRolesMeetsOneRequirementAndMakesRoomForWhoeverComesNext(t *testing.T) {
	for next, want := range map[string]string{network.Role: "network[next] approvals[both]", RoleReviewers: "network[both] approvals[next]"} {
		r := inReviewWith(network)
		succeeds(t, approveAs(r, "both", RoleReviewers, network.Role))
		if r.Phase() != InReview || approveAs(r, "both", RoleReviewers, network.Role) == nil {
			t.Fatalf("one person has met both requirements: %s", seating(r))
		}
		succeeds(t, approveAs(r, "next", next))
		if got := seating(r); got != want || r.Phase() != Approved {
			t.Errorf("it is %s with %s, want %s", r.Phase(), got, want)
		}
	}
}

func TestEachApproverIsCalledWhenItIsTheirTurnAndRemindedOnce(t *testing.T) {
	r := inReviewWith(network, leadFirst)
	remind := func(after time.Duration) func() error {
		return func() error { r.Review().Remind(noon.Add(after)); return nil }
	}
	for i, step := range []struct {
		do   func() error
		want string
	}{
		{func() error { return nil }, "lead"},
		{remind(59 * time.Minute), ""},
		{remind(time.Hour), "lead"},
		{remind(5 * time.Hour), ""},
		{func() error { return approveAs(r, "lead", leadFirst.Role) }, "net rev"},
		{func() error { return approveAs(r, "rev", RoleReviewers) }, ""},
		{remind(time.Hour), "net"},
	} {
		succeeds(t, step.do())
		if got := called(r); got != step.want {
			t.Errorf("step %d calls %q, want %q", i, got, step.want)
		}
	}
}

func TestAnApprovalThatHasLostItsRoleIsAskedForAgainAndTheOthersStay(t *testing.T) {
	r := inReviewWith(leadFirst)
	succeeds(t, approveAs(r, "former", leadFirst.Role))
	succeeds(t, approveAs(r, "rev", RoleReviewers))
	r.Lane = true
	r.EventsSaved()

	r.Review().Rechecked(Recheck{Revision: 1, Roles: map[string][]string{"former": {RoleMembers("alpha")}, "rev": asReviewer}}, noon)
	if got := seating(r); got != "lead[] approvals[rev]" || r.Phase() != InReview || r.Lane {
		t.Errorf("it is %s with %s, and its lane is %t", r.Phase(), got, r.Lane)
	}
	if got := called(r); got != "lead" {
		t.Errorf("it calls %q, want the leads", got)
	}
}

func TestAnApprovalFromBeforeThereWereRolesIsAReviewersAndNeedsNoWrite(t *testing.T) {
	r := approved(t)
	r.Current.Approvals[0].Roles = nil
	if r.Review().Outdates(Recheck{Revision: 1, Roles: map[string][]string{"reviewer": asReviewer}}) || r.Phase() != Approved {
		t.Errorf("it is %s, or counts as outdated", r.Phase())
	}
}

func TestARuleMeetsOnlyTheRequirementsThatItNames(t *testing.T) {
	for _, tt := range []struct{ replaces, want []string }{
		{nil, []string{network.Role}},
		{[]string{"network"}, asReviewer},
		{[]string{"network", ReviewersRequirement}, nil},
	} {
		r := submitted()
		propose(r)
		r.Work().Planned(Plan{Seal: seal, Rules: dev, Rule: "small", RuleReplaces: tt.replaces, Demands: Demands{Others: []Requirement{network}}})
		if got := r.Review().Called(); !slices.Equal(got, tt.want) || r.Review().MayLand() != (tt.want == nil) {
			t.Errorf("replacing %v leaves %v, want %v", tt.replaces, got, tt.want)
		}
	}
}

func TestARequestAlsoCountsAsTheActionsThatItHasTheEffectOf(t *testing.T) {
	whole, values := &Lease{Until: noon}, Edit{After: Holding("a = 1")}
	for _, tt := range []struct {
		draft Draft
		want  []Action
	}{
		{Draft{Action: Create, Edit: values}, []Action{Create}},
		{Draft{Action: Import, Edit: values}, []Action{Create, Import}},
		{Draft{Action: Create, Edit: values, Lease: whole}, []Action{Create, Delete}},
		{Draft{Action: Update, Edit: values, Lease: whole, Source: Source{Extension: true}}, []Action{Create, Update}},
	} {
		if got := slices.Compact(slices.Sorted(slices.Values(tt.draft.Change().Actions))); !slices.Equal(got, tt.want) {
			t.Errorf("%+v counts as %v, want %v", tt.draft, got, tt.want)
		}
	}
}

func TestASyncThatIsEditedToOtherValuesBecomesAnUpdate(t *testing.T) {
	inGit := Holding("a = 1")
	for after, want := range map[Content]Action{inGit: Sync, Holding("a = 64"): Update} {
		r := New("req-1", Draft{Action: Sync, Applied: inGit, Edit: Edit{Before: inGit, After: inGit}}, by("author"))
		succeeds(t, r.Rework().Amend(by("author"), Draft{Edit: Edit{Before: inGit, After: after}, Ticket: "T-1"}))
		if r.Action != want {
			t.Errorf("with %q it is a %s, want a %s", after.Text, r.Action, want)
		}
	}
}

func TestAStricterRuleReachesARequestThatGetsNoFinalPlan(t *testing.T) {
	r := submitted()
	propose(r)
	both := []string{"network", ReviewersRequirement}
	r.Work().Planned(Plan{Seal: seal, Rules: dev, Rule: "small", RuleReplaces: both, Demands: Demands{Others: []Requirement{network}}})
	r.EventsSaved()
	r.Review().Rechecked(Recheck{Revision: 1, Terms: &ReviewTerms{Approvals: 1}}, noon)
	if got := called(r); got != "net" || r.Phase() != InReview {
		t.Errorf("it is %s, and calls %q", r.Phase(), got)
	}
}

func TestAReminderAlsoCallsThoseWhoCouldFreeAPersonWithTwoRoles(t *testing.T) {
	r := inReviewWith(leadFirst, network)
	succeeds(t, approveAs(r, "both", leadFirst.Role, network.Role))
	succeeds(t, approveAs(r, "rev", RoleReviewers))
	r.EventsSaved()
	r.Review().Remind(noon.Add(time.Hour))
	if got := called(r); got != "lead net" {
		t.Errorf("it calls %q, want the leads and the network team", got)
	}
}
