// Package settings reads what the platform team tells Sutler: in sutler.hcl the teams, people, environments, guardrails and
// kinds, and in each environment's backend.hcl where states are kept. It loads no Terraform module.
//
// The platform team reads this package's errors as they are.
package settings

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Settings are all of sutler.hcl but its kinds.
type Settings struct {
	Teams        []Team
	Environments []Environment
	Reviewers    []Reviewers
	Admins       Members
	Auditors     Members
	// Waivers may set a policy's denial aside.
	Waivers Members
	Policy  policy.Options
	// NoPolicies is true where the directory of policies is for something else.
	NoPolicies bool
	// Contact is whom to ask for access, in the platform team's own words. It may be "".
	Contact string
	// DeclaredBundles have not been checked against their kinds' modules. The catalog's Bundles have.
	DeclaredBundles []Bundle
	// Notices tell the platform team of settings that are valid but have no effect.
	Notices []string

	// forgeAccounts holds email addresses by login.
	forgeAccounts map[string]string
}

// Environment returns the environment of that name, or nil.
func (s *Settings) Environment(name string) *Environment {
	if i := slices.IndexFunc(s.Environments, func(e Environment) bool { return e.Name == name }); i >= 0 {
		return &s.Environments[i]
	}
	return nil
}

// HasTeam reports whether there is a team of that name.
func (s *Settings) HasTeam(name string) bool {
	return slices.ContainsFunc(s.Teams, func(team Team) bool { return team.Name == name })
}

// LeadsOf names the leads of a team. It names nobody for a team that has none, or that does not exist.
func (s *Settings) LeadsOf(name string) Members {
	if i := slices.IndexFunc(s.Teams, func(team Team) bool { return team.Name == name }); i >= 0 {
		return s.Teams[i].Leads
	}
	return Members{}
}

// HasLeads reports whether the team has leads.
func (s *Settings) HasLeads(name string) bool { return !s.LeadsOf(name).Empty() }

// HoldersOf names the groups and people who have one of the roles that a requirement for the resource can ask for.
func (s *Settings) HoldersOf(role string, id request.ResourceID) Members {
	if role == request.RoleReviewers {
		return s.ReviewersOf(id)
	}
	for _, team := range s.Teams {
		switch {
		case role == request.RoleSpeakers(team.Name) && team.Leads.Empty():
			return team.Members
		case role == request.RoleSpeakers(team.Name), role == request.RoleLeads(team.Name):
			return team.Leads
		}
	}
	for _, e := range s.Environments {
		for _, q := range e.Requires {
			if role == request.RoleApprovers(e.Name, q.Name) {
				return q.Approvers
			}
		}
	}
	return Members{}
}

// ReviewersOf names the groups and people who review a resource.
func (s *Settings) ReviewersOf(id request.ResourceID) Members {
	var all Members
	for _, reviewers := range s.Reviewers {
		if reviewers.Contains(id) {
			all.Groups = append(all.Groups, reviewers.Groups...)
			all.Emails = append(all.Emails, reviewers.Emails...)
		}
	}
	slices.Sort(all.Groups)
	slices.Sort(all.Emails)
	return Members{Groups: slices.Compact(all.Groups), Emails: slices.Compact(all.Emails)}
}

// ForgeAccount returns the email address of the person behind a login on the forge, or "".
func (s *Settings) ForgeAccount(login string) string { return s.forgeAccounts[cleanLogin(login)] }
