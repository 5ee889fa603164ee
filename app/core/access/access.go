// Package access decides who may do what. It is the only place that does.
package access

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Actor is a user with the roles that they hold at this moment. The zero Actor may do nothing.
type Actor struct {
	request.Person
	Origin request.Origin
	Proof  Proof

	Teams []string
	// Leads are those of the Teams that the actor leads.
	Leads []string
	// Reviews are the areas that the actor is a reviewer of.
	Reviews []settings.Area
	Admin   bool
	Auditor bool
	// Waiver is true if the actor may waive a policy's denial, on the requests that another role lets them see.
	Waiver bool
	// ApplierRoot is set only for an external applier's token. It names the one root that the token, which has no role, reports on.
	ApplierRoot request.RootID
	// Service is set only for a service account. It alone then says what the actor may do with a resource or a request.
	Service *ServiceToken

	// roles are what Roles returns. namedApprover is true if a require block names the actor or one of their groups.
	roles         []string
	namedApprover bool

	issuer   string
	readOnly bool
	catalog  *catalog.Catalog
}

// Right is something that can be done to a resource and its requests.
type Right int

// The rights.
const (
	// See covers requests, plans, logs, merge requests, resources and outputs.
	See Right = iota
	// Ask covers submitting and amending: choosing values.
	Ask
	// Withdraw covers cancelling and reverting.
	Withdraw
	// Retry covers asking for a new plan of the same values.
	Retry
	// Review covers what only a platform reviewer can do: pressing Apply, and accepting what else a plan does.
	Review
	// Discuss covers commenting.
	Discuss
	// Maintain covers asking for a check, and for what git holds to be applied: it chooses no values.
	Maintain
	// Waive covers setting a policy's denial aside.
	Waive
	// Unlock covers releasing the lock that an interrupted apply has left.
	Unlock
	// Decide covers approving, rejecting and asking for changes. A request also gives it to those whom it asks: see CanOn.
	Decide
	// Give covers asking for a transfer to another team.
	Give
	// TakeOver covers asking, in the place of a team that is gone, for its resource to be deleted, forgotten or transferred.
	TakeOver
)

// Oversees reports whether the actor sees everything, the audit log and the list of people included.
func (a Actor) Oversees() bool { return a.Admin || a.Auditor }

// HasPlatformRole reports whether the actor has a role that reaches beyond their own teams.
func (a Actor) HasPlatformRole() bool { return a.Oversees() || len(a.Reviews) > 0 }

// HasRole reports whether the actor can see anything at all.
func (a Actor) HasRole() bool { return a.HasPlatformRole() || len(a.Teams) > 0 || a.namedApprover }

// InTeam reports whether the actor is a member of the team.
func (a Actor) InTeam(team string) bool { return slices.Contains(a.Teams, team) }

// KnowsTeam reports whether the team's page is open to the actor. It shows only what they can See.
func (a Actor) KnowsTeam(team string) bool {
	return a.InTeam(team) || a.Oversees() || slices.ContainsFunc(a.Reviews, func(area settings.Area) bool { return area.Teams.Allows(team) })
}

// SeesWholeRepo reports whether nothing in the platform repo is closed to the actor.
func (a Actor) SeesWholeRepo() bool {
	return a.Oversees() || slices.ContainsFunc(a.Reviews, settings.Area.Whole)
}

// SeesWholeRoot reports whether the actor may read what a plan for the resource says of other resources.
// A reviewer of some teams may not, since a shared root holds the resources of all. A kind that is gone may have had one.
func (a Actor) SeesWholeRoot(id request.ResourceID) bool {
	shared := a.catalog == nil || a.catalog.Kind(id.Kind) == nil || a.catalog.Kind(id.Kind).Shared != nil
	coversRoot := func(area settings.Area) bool { return area.Contains(id) && (!shared || area.Teams == nil) }
	return a.Oversees() || slices.ContainsFunc(a.Reviews, coversRoot)
}

func (a Actor) isReviewerOf(id request.ResourceID) bool {
	return slices.ContainsFunc(a.Reviews, func(area settings.Area) bool { return area.Contains(id) })
}

// Can reports whether the actor has that right over the resource.
func (a Actor) Can(right Right, id request.ResourceID) bool {
	if a.Service != nil {
		return a.Service.check(right, id, a.catalog) == nil
	}
	member := a.InTeam(id.Team)
	reviewer := a.isReviewerOf(id)
	if a.readOnly && right != See {
		return false
	}
	switch right {
	case See:
		return member || reviewer || a.Oversees()
	case Ask:
		return member && !a.catalog.Withholds(id)
	case Withdraw:
		return member || a.Admin
	case Retry, Discuss, Maintain:
		return member || reviewer || a.Admin
	case Review, Decide:
		return reviewer
	case Give:
		return slices.Contains(a.roles, request.RoleMembers(id.Team))
	case TakeOver:
		return a.Admin && !a.catalog.HasTeam(id.Team)
	case Waive:
		return a.Waiver && a.Can(See, id)
	case Unlock:
		return a.Admin
	}
	return false
}

// Check is Can with a reason. Someone who may not see a thing is not told that it exists.
func (a Actor) Check(right Right, id request.ResourceID) error {
	switch {
	case a.Service != nil:
		return a.Service.check(right, id, a.catalog)
	case a.Can(right, id):
		return nil
	case !a.Can(See, id):
		return ErrNotFound()
	}
	return a.whyNot(right, id)
}

// whyNot explains a missing right to someone who knows of the resource.
func (a Actor) whyNot(right Right, id request.ResourceID) error {
	switch {
	case a.readOnly:
		return fault.Forbidden("A team's token can only read. Use a personal token.")
	case right == Waive:
		return fault.Forbidden("You cannot waive a policy denial. Only the people listed under waivers in sutler.hcl can.")
	case right == Unlock:
		return fault.Forbidden("Only an admin can unlock the Terraform state.")
	case right == Review, right == Decide:
		return fault.Forbidden("Only a platform reviewer for %s in %s can do that.", id.Kind, id.Environment)
	case right == Ask && a.InTeam(id.Team):
		return fault.Forbidden("The platform team does not offer %.40s in %.40s to team %s.", id.Kind, id.Environment, id.Team)
	default:
		return fault.Forbidden("Only a member of team %s can do that.", id.Team)
	}
}

// CheckOversight says why the actor may not read the audit log, the overview and the list of people, or nil.
func (a Actor) CheckOversight() error {
	if !a.Oversees() {
		return fault.Forbidden("Only admins and auditors can see this.")
	}
	return nil
}

// CheckAdmin returns an error unless the actor is an admin. Only admins revoke other people's access, assign entries to teams,
// freeze applies, handle state and operate the notification targets.
func (a Actor) CheckAdmin() error {
	if !a.Admin {
		return fault.Forbidden("Only an admin can do that.")
	}
	return nil
}

// ErrNotFound is the one answer for what does not exist and for what is another team's.
func ErrNotFound() error {
	return fault.NotFound("There is nothing here that you can see. It does not exist, or it belongs to another team.")
}
