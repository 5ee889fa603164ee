package request

import "slices"

// A role names people by what they are, and not by who they are. It stands for whoever has it at the moment when that matters.
// Requirements, approvals, notices and a request's audience hold roles, so their spelling is a stored format.
const (
	RoleAdmins  = "role:admins"
	RoleWaivers = "role:waivers"
	// RoleReviewers is the platform reviewers of the resource in question.
	RoleReviewers = "role:reviewers"
)

// RoleMembers is everyone in the team.
func RoleMembers(team string) string { return "role:members:" + team }

// RoleLeads is the team's leads.
func RoleLeads(team string) string { return "role:leads:" + team }

// RoleSpeakers is those who decide for the team: its leads, or all its members if it has no leads.
func RoleSpeakers(team string) string { return "role:speakers:" + team }

// RoleApprovers is the groups and members that one require block names.
func RoleApprovers(environment, block string) string {
	return "role:approvers:" + environment + "/" + block
}

// InAudience reports whether one of the roles lets its holder see the request, whatever team they are in.
func (r *Request) InAudience(roles []string) bool {
	return slices.ContainsFunc(r.Audience, func(role string) bool { return slices.Contains(roles, role) })
}

// admit adds a role to the audience. None is ever taken out, so that people can read again what they were asked about.
func (r *Request) admit(role string) {
	if !slices.Contains(r.Audience, role) {
		r.Audience = append(slices.Clip(r.Audience), role)
	}
}
