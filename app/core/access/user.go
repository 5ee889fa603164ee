package access

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// The issuers that are Sutler's own. Neither is a URL, so no identity provider can have it.
const (
	// DemoIssuer's users are the accounts of `sutler demo`.
	DemoIssuer = "demo"
	// HostIssuer's users have run a command on the server's host. They are admins and nothing else.
	HostIssuer = "host"
)

// GroupsShape says in what shape the identity provider sent a user's groups. Only GroupsListed gives roles.
type GroupsShape string

// The shapes. The values are a stored format.
const (
	GroupsListed GroupsShape = "listed"
	GroupsAbsent GroupsShape = "absent"
	// GroupsOverage means that the provider left the groups out because there are too many.
	GroupsOverage GroupsShape = "overage"
	// GroupsUnreadable means neither a string nor a list of strings.
	GroupsUnreadable GroupsShape = "unreadable"
	// GroupsDenied means that the groups have to come from the provider's directory, which refused to list them.
	GroupsDenied GroupsShape = "denied"
)

// User is someone who has signed in, as their identity provider described them. The JSON names are
// a stored format.
type User struct {
	request.Person
	Issuer        string      `json:"issuer"`
	Subject       string      `json:"subject"`
	EmailVerified bool        `json:"email_verified"`
	Groups        []string    `json:"groups"`
	GroupsShape   GroupsShape `json:"claim"`
	// GroupsProblem explains GroupsDenied, and says what an admin should check.
	GroupsProblem string `json:"groups_problem,omitempty"`
}

// Grant is one role, and how the user came by it.
type Grant struct {
	Role string
	// Through holds the groups, and the email address, that give it.
	Through []string
}

// Resolve gives a user their roles under the catalog, and says where each comes from.
func Resolve(u User, c *catalog.Catalog) (Actor, []Grant) {
	a := Actor{Person: u.Person, issuer: u.Issuer, catalog: c}
	if u.Issuer == HostIssuer {
		a.Admin = true
		return a, []Grant{{Role: "Admin", Through: []string{"a command on the server's host"}}}
	}
	var grants []Grant
	has := func(role string, m settings.Members) bool {
		through := u.matchesIn(m)
		if len(through) > 0 {
			grants = append(grants, Grant{role, through})
		}
		return len(through) > 0
	}
	for _, team := range c.Teams {
		member := has("Member of team "+team.Name, team.Members)
		if lead := has("Lead of team "+team.Name, team.Leads); lead || member {
			a.join(team, lead)
		}
	}
	for _, e := range c.Environments {
		for _, q := range e.Requires {
			if has("Approver for "+q.Name+" in "+e.Name, q.Approvers) {
				a.roles, a.namedApprover = append(a.roles, request.RoleApprovers(e.Name, q.Name)), true
			}
		}
	}
	for _, reviewers := range c.Reviewers {
		if has(reviewerOf(reviewers.Area), reviewers.Members) {
			a.Reviews = append(a.Reviews, reviewers.Area)
		}
	}
	a.Admin = has("Admin", c.Admins)
	a.Auditor = has("Auditor", c.Auditors)
	a.Waiver = has("Waiver of policy denials", c.Waivers)
	return a, grants
}

// join makes the actor a member of the team.
func (a *Actor) join(team settings.Team, lead bool) {
	a.Teams, a.roles = append(a.Teams, team.Name), append(a.roles, request.RoleMembers(team.Name))
	if lead {
		a.Leads, a.roles = append(a.Leads, team.Name), append(a.roles, request.RoleLeads(team.Name))
	}
	if lead || team.Leads.Empty() {
		a.roles = append(a.roles, request.RoleSpeakers(team.Name))
	}
}

// matchesIn lists the groups, and the verified email address, by which the user is one of the members.
func (u User) matchesIn(m settings.Members) (through []string) {
	for _, group := range m.Groups {
		if slices.Contains(u.Groups, group) {
			through = append(through, group)
		}
	}
	if u.EmailVerified && slices.Contains(m.Emails, settings.CleanEmail(u.Email)) {
		through = append(through, u.Email)
	}
	return through
}

func reviewerOf(area settings.Area) string {
	role := "Reviewer"
	if area.Kinds != nil {
		role += " for " + strings.Join(area.Kinds, ", ")
	}
	if area.Teams != nil {
		role += " of team " + strings.Join(area.Teams, ", ")
	}
	if area.Environments != nil {
		role += " in " + strings.Join(area.Environments, ", ")
	}
	return role
}
