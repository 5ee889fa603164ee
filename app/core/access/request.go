package access

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Roles lists the roles by which a request can ask the actor for an approval, or be shown to them. Only a person who acts with
// all their own rights has any. That of a reviewer depends on the resource, and is not among them.
func (a Actor) Roles() []string { return a.roles }

// RolesOn is Roles, with that of a reviewer if the actor reviews the resource.
func (a Actor) RolesOn(id request.ResourceID) []string {
	if !a.Can(Review, id) {
		return a.roles
	}
	return append([]string{request.RoleReviewers}, a.roles...)
}

// SpeaksFor reports whether the actor decides for the team: as a lead, or as a member of a team that has no leads.
func (a Actor) SpeaksFor(team string) bool {
	return slices.Contains(a.roles, request.RoleSpeakers(team))
}

// Approves reports whether the actor has a role whose work is to approve requests.
func (a Actor) Approves() bool { return len(a.Reviews) > 0 || len(a.Leads) > 0 || a.namedApprover }

// HasInbox reports whether the review inbox is open to the actor.
func (a Actor) HasInbox() bool { return a.HasPlatformRole() || a.Approves() }

// CanOn reports whether the actor has that right over a request. It is Can, with what the request itself adds: those whom it asks
// for an approval can read it, comment and decide, and a resource's new team can read its history.
func (a Actor) CanOn(right Right, r *request.Request) bool {
	if a.Service != nil {
		return a.Service.checkOn(right, r, a.catalog) == nil
	}
	if r.EndsAccess() && (right == Withdraw || right == Retry) && a.Can(Give, r.Source.EndsAccess) {
		return true
	}
	if r.EndsAccess() && right == Withdraw { // The team that loses its access cannot keep it by cancelling.
		return a.Admin && a.Can(Withdraw, r.Resource)
	}
	if a.Can(right, r.Resource) {
		return true
	}
	switch right {
	case See:
		return r.InAudience(a.roles) || a.Can(See, r.Address())
	case Discuss:
		return r.InAudience(a.roles)
	case Decide:
		return r.Review().Asks(a.roles)
	case Waive:
		return a.Waiver && r.InAudience(a.roles)
	default:
		return false
	}
}

// CheckOn is CanOn with a reason.
func (a Actor) CheckOn(right Right, r *request.Request) error {
	switch {
	case a.Service != nil:
		return a.Service.checkOn(right, r, a.catalog)
	case a.CanOn(right, r):
		return nil
	case !a.CanOn(See, r):
		return ErrNotFound()
	case right == Withdraw && r.EndsAccess():
		return errEndsAccess(r)
	case right == Decide && r.Review().HasRequirements() && !a.readOnly:
		return fault.Forbidden("This request does not ask for your approval. Its page says whose approval it needs.")
	}
	return a.whyNot(right, r.Resource)
}

func errEndsAccess(r *request.Request) error {
	return fault.Forbidden("Team %s made this request, so only that team or an admin can take it back.", r.Source.EndsAccess.Team)
}
