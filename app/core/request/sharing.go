package request

import (
	"slices"
	"strconv"
)

// A link to another team's resource needs that team's approval, and needs it before the output is disclosed. A plan or a merge request
// would disclose it. So such a request is in review twice: first by the owner, with no plan, and then as usual.

// OwnerRequirement returns the requirement that the team which owns a linked resource agrees. who names those who decide for it.
// first is true for a link that is new.
func OwnerRequirement(team, who string, first bool) Requirement {
	return Requirement{Name: OwnerRequirementPrefix + team, Role: RoleSpeakers(team), Count: 1, Who: who, First: first, Owner: team}
}

// OwnerRequirementPrefix and a team's name make the name of that requirement. No require block can have a colon in its name.
const OwnerRequirementPrefix = "owner:"

// Share is an owner's approval that was given before there was a plan. It holds for one revision's values, whatever their plan is.
type Share struct {
	Approval
	Team string `json:"team"`
}

// AwaitsOwners reports that the request can be planned only once another team has agreed to share its resource.
func (r *Request) AwaitsOwners() bool {
	return r.Closed == nil && r.Current.Hold == nil && len(r.Current.awaitedOwners()) > 0
}

// awaitedOwners lists the teams that have yet to agree to a pending link.
func (rev Revision) awaitedOwners() []string {
	var teams []string
	for _, q := range rev.Demands.Others {
		pending := slices.ContainsFunc(rev.Linking.Pending, func(link Link) bool { return link.To.Team == q.Owner })
		if pending && len(rev.sharesOf(q.Owner)) == 0 {
			teams = append(teams, q.Owner)
		}
	}
	return teams
}

// SharedBy reports whether that team has agreed to the current revision before its plan.
func (r *Request) SharedBy(team string) bool { return len(r.Current.sharesOf(team)) > 0 }

func (rev Revision) sharesOf(team string) []Approval {
	var given []Approval
	for _, share := range rev.Shares {
		if share.Team == team {
			given = append(given, share.Approval)
		}
	}
	return given
}

// Consents lists the approvals of the current revision, those that owners gave before its plan included.
func (r Review) Consents() []Approval {
	var all []Approval
	for _, share := range r.Current.Shares {
		all = append(all, share.Approval)
	}
	return append(all, r.Current.Approvals...)
}

// sealForOwners stands in for a plan's seal while owners decide. It covers the values, which their readers see anyway.
func (r *Request) sealForOwners() Seal {
	rev := r.Current
	part := func(lines ...string) string { return extend(string(r.ID), lines) }
	return Seal{Edit: part(rev.Edit.Before.Text, rev.Edit.After.Text), Code: part("no plan"), Changes: part(strconv.Itoa(rev.Number))}
}

// ownerAmong returns the first awaited team that someone with those roles decides for, or "".
func (r Review) ownerAmong(roles []string) string {
	for _, team := range r.Current.awaitedOwners() {
		if slices.Contains(roles, RoleSpeakers(team)) {
			return team
		}
	}
	return ""
}

// share records an owner's approval.
func (r Review) share(act Act, roles []string) {
	team := r.ownerAmong(roles)
	r.Current.Shares = append(slices.Clip(r.Current.Shares), Share{Approval: Approval{Act: act, Seal: r.Seal(), Roles: roles}, Team: team})
	r.note(act, EventApproved, "agreed for team "+team+" to share its resource", "")
}

// dropLapsedShares takes back the approvals of those who no longer decide for their team, and returns their names.
func (r Review) dropLapsedShares(roles map[string][]string) (names []string) {
	var kept []Share
	for _, share := range r.Current.Shares {
		if share.lapsed(roles) {
			names = append(names, share.By.Name)
		} else {
			kept = append(kept, share)
		}
	}
	r.Current.Shares = kept
	return names
}

func (s Share) lapsed(roles map[string][]string) bool {
	now, known := roles[s.By.ID]
	return known && !slices.Contains(now, RoleSpeakers(s.Team))
}

// EndsAccess reports that another team has made the request, to take back the use of its resource. The resource's own team
// can then neither edit nor cancel it.
func (r *Request) EndsAccess() bool { return r.Source.EndsAccess != ResourceID{} }

// callTeamLosingAccess tells the resource's own team of a request that another team has made for it. The request's authors are not in it.
func (r Wording) callTeamLosingAccess(n *Notice, e Event) {
	if r.EndsAccess() && e.Moves {
		n.Recipients = append(n.Recipients, RoleMembers(r.Resource.Team))
	}
}
