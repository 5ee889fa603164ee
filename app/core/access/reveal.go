package access

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// MayReveal reports whether the actor is a person in the resource's team. No platform role gives that right, and no team's token.
func (a Actor) MayReveal(id request.ResourceID) bool {
	return a.Service == nil && !a.readOnly && slices.Contains(a.roles, request.RoleMembers(id.Team))
}

// CheckReveal says why the actor may not reveal the resource's secret outputs with their present sign-in, or nil.
func (a Actor) CheckReveal(id request.ResourceID, now time.Time) error {
	if err := a.Check(See, id); err != nil {
		return err
	}
	switch {
	case a.Service != nil:
		return fault.Forbidden("A service account cannot reveal a secret. A member of team %s can.", id.Team)
	case a.readOnly:
		return fault.Forbidden("A team's token cannot reveal a secret. Use a personal token.")
	case !a.MayReveal(id):
		return fault.Forbidden("Only a member of team %s can reveal its secrets.", id.Team)
	}
	need := a.signInLacks(id.Environment, now)
	if need == "" {
		return nil
	}
	if !a.Proof.Browser {
		need += ". An API token cannot prove such a sign-in, so use the resource's page"
	}
	return fault.Forbidden("To reveal a secret in %s, you need %s.", id.Environment, need)
}
