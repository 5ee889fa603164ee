package api

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Requirement is a number of approvals that have to come from certain people.
type Requirement struct {
	Name    string   `json:"name" doc:"The name of a require block. approvals is the platform reviewers, receiving-team is the team that a transfer goes to, and owner:TEAM is a team whose resource the request uses."`
	Needed  int      `json:"needed" doc:"How many approvals it needs."`
	Given   int      `json:"given" doc:"How many of those it has. If a rule has met it, this is the same as needed."`
	Who     string   `json:"who" doc:"Who can give them, in words, such as: the leads of team alpha."`
	First   bool     `json:"first" doc:"True if nobody else can approve until this is met."`
	Due     bool     `json:"due" doc:"True if it is these people's turn now. In a preview: if they would be asked as soon as the plan is ready."`
	GivenBy []string `json:"given_by" doc:"The people whose approvals count towards it. One person counts towards one requirement."`
	Rule    string   `json:"rule,omitempty" doc:"The rule that has met it in their place. In a preview: the rule that would, if the plan shows nothing unexpected."`
	Groups  []string `json:"groups,omitempty" doc:"Only in a request's detail and in a preview: the groups whose members can approve."`
	Members []string `json:"members,omitempty" doc:"Only in a request's detail and in a preview: the addresses of the people who can approve."`
	Problem string   `json:"problem,omitempty" doc:"Only in a request's detail and in a preview: why nobody can meet it, and who can fix that."`
}

// requirementOf describes a tally. inReview is true if the request takes approvals now.
func requirementOf(t request.Tally, inReview bool) Requirement {
	out := Requirement{
		Name:    t.Name,
		Needed:  t.Count,
		Given:   t.Count - t.Missing(),
		Who:     t.Who,
		First:   t.First,
		Due:     inReview && t.Due(),
		GivenBy: []string{},
		Rule:    t.Rule,
	}
	for _, approval := range t.Given {
		out.GivenBy = append(out.GivenBy, approval.Approver())
	}
	return out
}

func requirementsOf(r *request.Request) []Requirement {
	var list []Requirement
	for _, t := range r.Review().Tallies() {
		list = append(list, requirementOf(t, r.Phase() == request.InReview))
	}
	return list
}

// requirementsWithHolders also says whom sutler.hcl names for each.
func requirementsWithHolders(requirements []requests.Requirement, inReview bool) []Requirement {
	var list []Requirement
	for _, q := range requirements {
		out := requirementOf(q.Tally, inReview)
		out.Groups, out.Members, out.Problem = q.Holders.Groups, q.Holders.Emails, q.Problem
		list = append(list, out)
	}
	return list
}
