package request

import (
	"slices"
	"time"
)

// The requirements that Sutler names itself. No require block can have these names.
const (
	// ReviewersRequirement is an environment's count of approvals from the platform reviewers.
	ReviewersRequirement = "approvals"
	// ReceiverRequirement is the consent of the team that a transfer gives a resource to.
	ReceiverRequirement = "receiving-team"
)

// Requirement is a number of approvals that have to come from people with one role.
type Requirement struct {
	Name  string `json:"name"`
	Role  string `json:"role"`
	Count int    `json:"count"`
	// Who names those people in the plural, as in "2 approvals from the leads of team alpha". It holds no free text.
	Who string `json:"who"`
	// First is true if no other requirement can be given an approval until this one is met.
	First bool `json:"first,omitempty"`
	// Owner is the team whose resource the request uses, if this is that team's consent.
	Owner string `json:"owner,omitempty"`
}

// Demands are the approvals that sutler.hcl asks of one revision.
type Demands struct {
	// Approvals is how many the platform reviewers have to give. A plan's Rules take its place.
	Approvals int `json:"approvals,omitempty"`
	// Others are the requirements besides that.
	Others []Requirement `json:"others,omitempty"`
	// RemindAfter is how long a turn may last before those whose turn it is are reminded. With 0, nobody is.
	RemindAfter time.Duration `json:"remind_after,omitempty"`
}

// Equal reports whether both demand the same.
func (d Demands) Equal(other Demands) bool {
	return d.Approvals == other.Approvals && d.RemindAfter == other.RemindAfter && slices.Equal(d.Others, other.Others)
}

// Requirements lists all of them, in the order in which they are shown and filled: those that come first, the other named ones,
// and then the reviewers'.
func (d Demands) Requirements() []Requirement {
	var first, rest []Requirement
	for _, q := range d.Others {
		if q.First {
			first = append(first, q)
		} else {
			rest = append(rest, q)
		}
	}
	reviewers := Requirement{Name: ReviewersRequirement, Role: RoleReviewers, Count: max(d.Approvals, 1), Who: "the platform reviewers"}
	return slices.Concat(first, rest, []Requirement{reviewers})
}

// demand sets what the current revision needs, and lets those whom that asks see the request.
func (r *Request) demand(d Demands) {
	r.Current.Demands = d
	for _, q := range d.Others {
		r.admit(q.Role)
	}
}

// Tally is a requirement with the approvals that count towards it.
type Tally struct {
	Requirement
	Given []Approval
	// Rule names the rule that has approved in the place of these people, or is "".
	Rule string
	// Waits is true if it is not met, and cannot be until one that comes first is.
	Waits bool
}

// Missing counts the approvals that it still needs.
func (t Tally) Missing() int {
	if t.Rule != "" {
		return 0
	}
	return t.Count - len(t.Given)
}

// Due reports that it is these people's turn, if the request is in review.
func (t Tally) Due() bool { return t.Missing() > 0 && !t.Waits }

// Tallies says how far each requirement of the current revision is met.
func (r Review) Tallies() []Tally { return r.Current.tally(r.Current.Approvals) }

// Tallies is Review.Tallies for any revision.
func (rev Revision) Tallies() []Tally { return rev.tally(rev.Approvals) }

// Expected returns the tallies of a request that has yet to be made, if the rule of that name approves the requirements in
// replaces. rule may be "".
func (d Demands) Expected(rule string, replaces []string) []Tally {
	rev := Revision{Demands: d, Plan: &Plan{Rules: Rules{Approvals: d.Approvals}, RuleReplaces: replaces}}
	if rule == "" {
		return rev.tally(nil)
	}
	return rev.tally([]Approval{{Rule: rule}})
}

func (rev Revision) tally(approvals []Approval) []Tally {
	demands, rule := rev.Demands, ""
	var people []Approval
	if rev.Plan != nil {
		demands.Approvals = rev.Plan.Rules.Approvals
		for _, a := range approvals {
			switch {
			case a.Seal != rev.Plan.Seal:
			case a.Rule != "":
				rule = a.Rule
			default:
				people = append(people, a)
			}
		}
	}
	var tallies []Tally
	for _, q := range demands.Requirements() {
		t := Tally{Requirement: q, Given: rev.sharesOf(q.Owner)}
		if rule != "" && rev.Plan.RuleMeets(q.Name) {
			t.Rule = rule
		}
		tallies = append(tallies, t)
	}
	seat(tallies, people)
	firstIsOpen := missingFirst(tallies) > 0
	owners := rev.awaitedOwners()
	for i, t := range tallies {
		afterOthers := firstIsOpen && !t.First || len(owners) > 0 && !slices.Contains(owners, t.Owner)
		tallies[i].Waits = afterOthers && t.Missing() > 0
	}
	return tallies
}

// seat gives each approval to one requirement at most, so that as many are counted as can be, and earlier requirements are
// filled before later ones. Someone with two roles is moved to the other if that makes room for a person who has only one.
// So the result does not depend on who approved first. This is a maximum bipartite matching, by augmenting paths.
func seat(tallies []Tally, approvals []Approval) {
	if len(approvals) == 0 {
		return
	}
	const unseated = -1
	seats := slices.Repeat([]int{unseated}, len(approvals))
	var fill func(tally int, tried []bool) bool
	fill = func(tally int, tried []bool) bool {
		for i, a := range approvals {
			if tried[i] || seats[i] == tally || !a.HasRole(tallies[tally].Role) {
				continue
			}
			tried[i] = true
			if seats[i] == unseated || fill(seats[i], tried) {
				seats[i] = tally
				return true
			}
		}
		return false
	}
	for i, t := range tallies {
		for range t.Missing() {
			if !fill(i, make([]bool, len(approvals))) {
				break
			}
		}
	}
	for i, tally := range seats {
		if tally != unseated {
			tallies[tally].Given = append(tallies[tally].Given, approvals[i])
		}
	}
}

func missing(tallies []Tally) (n int) {
	for _, t := range tallies {
		n += t.Missing()
	}
	return n
}

func missingFirst(tallies []Tally) (n int) {
	for _, t := range tallies {
		if t.First {
			n += t.Missing()
		}
	}
	return n
}

// RuleMeets reports whether the plan's rule stands in for the requirement of that name.
func (p *Plan) RuleMeets(requirement string) bool {
	if p.RuleReplaces == nil {
		return requirement == ReviewersRequirement
	}
	return slices.Contains(p.RuleReplaces, requirement)
}

// AnyReplaced reports whether a rule with that list of what it replaces would meet any of the requirements.
func (d Demands) AnyReplaced(replaces []string) bool {
	p := Plan{RuleReplaces: replaces}
	return slices.ContainsFunc(d.Requirements(), func(q Requirement) bool { return p.RuleMeets(q.Name) })
}

// HasRequirements reports whether the current revision needs more than the platform reviewers.
func (r Review) HasRequirements() bool { return len(r.Current.Demands.Others) > 0 }

// Asks reports whether the current revision needs, or has, an approval from one of these roles.
func (r Review) Asks(roles []string) bool {
	return slices.ContainsFunc(r.Tallies(), func(t Tally) bool { return t.Rule == "" && slices.Contains(roles, t.Role) })
}

// Called lists the roles whose turn it is to approve.
func (r Review) Called() []string {
	if r.Phase() != InReview {
		return nil
	}
	var roles []string
	for _, t := range r.Tallies() {
		if t.Due() && !slices.Contains(roles, t.Role) {
			roles = append(roles, t.Role)
		}
	}
	return roles
}

// couldHelp lists the roles from which an approval would count now. Beside those that are Called, that is the role of a requirement
// which is met by someone who could meet an open one instead.
func (r Review) couldHelp() []string {
	var roles []string
	for _, t := range r.Tallies() {
		if !slices.Contains(roles, t.Role) && r.checkTurn([]string{t.Role}) == nil {
			roles = append(roles, t.Role)
		}
	}
	return roles
}
