package request_test

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

// askingOwners is a request of team alpha that uses a resource of each of those teams.
func askingOwners(teams ...string) *Request {
	d := Draft{Action: Create, Resource: ResourceID{Team: "alpha", Name: "data"}, Demands: Demands{Approvals: 1}}
	for _, team := range teams {
		d.Linking.Pending = append(d.Linking.Pending, Link{Field: team, To: ResourceID{Environment: "dev", Team: team, Kind: "service", Name: "api"}, Output: "host"})
		d.Demands.Others = append(d.Demands.Others, OwnerRequirement(team, "the members of team "+team, true))
	}
	d.Edit.After = Holding("a = 1").WithLinks(d.Linking.Pending)
	return new(New("req-1", d, by("author")))
}

func agree(r *Request, person string, roles ...string) error {
	return r.Review().Approve(by(person), roles, Consent{Seal: r.Seal().String()})
}

func resolveAndPlan(r *Request) {
	r.Work().Resolved(Holding("a = 2"), nil, noon)
	propose(r)
	r.Work().Planned(Plan{Seal: seal, Rules: dev, At: noon, Demands: r.Current.Demands})
}

func TestNothingIsResolvedUntilEveryOwnerHasAgreed(t *testing.T) {
	r := askingOwners("beta", "gamma")
	for _, team := range []string{"beta", "gamma"} {
		report(r)
		r.Work().Resolved(Holding("a = 2"), nil, noon)
		if r.Phase() != InReview || r.Next() != Wait || !r.Unresolved() {
			t.Fatalf("before team %s agrees it is %s, and next comes %s", team, r.Phase(), r.Next())
		}
		if agree(r, "reviewer", RoleReviewers) == nil || agree(r, "author", RoleSpeakers(team)) == nil {
			t.Fatal("a reviewer or the author could approve in the owner's place")
		}
		succeeds(t, agree(r, team+"'s lead", RoleSpeakers(team)))
	}
	if r.Next() != Resolve {
		t.Errorf("next comes %s", r.Next())
	}
}

func TestAnOwnersApprovalCountsOnceAndOutlastsANewPlan(t *testing.T) {
	r := askingOwners("beta")
	succeeds(t, agree(r, "both", RoleSpeakers("beta"), RoleReviewers))
	resolveAndPlan(r)
	if agree(r, "both", RoleSpeakers("beta"), RoleReviewers) == nil {
		t.Error("one person has approved twice")
	}
	r.Work().Relinked(Holding("a = 3"), nil, nil, noon)
	propose(r)
	r.Work().Planned(Plan{Seal: seal, Rules: dev, At: noon, Demands: r.Current.Demands})
	if got := seating(r); got != "owner:beta[both] approvals[]" {
		t.Errorf("after a new output: %s", got)
	}
}

func TestAnOwnersApprovalEndsWithTheirRole(t *testing.T) {
	r := askingOwners("beta")
	succeeds(t, agree(r, "lead", RoleSpeakers("beta")))
	resolveAndPlan(r)
	succeeds(t, agree(r, "reviewer", RoleReviewers))
	r.Review().Rechecked(Recheck{Revision: 1, Roles: map[string][]string{"lead": nil}}, noon)
	if r.Phase() != InReview {
		t.Fatalf("it is %s", r.Phase())
	}
	succeeds(t, agree(r, "next lead", RoleSpeakers("beta")))
	if r.Phase() != Approved {
		t.Errorf("with the next lead's approval it is %s", r.Phase())
	}
}
