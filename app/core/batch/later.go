package batch

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// PlannedLater reports that a member cannot be planned until another one has been applied. The batch is approved without it, and
// it is reviewed when it has its plan.
func (g *Group) PlannedLater(r *request.Request) bool {
	return g.lacksOutputBecause(r, (*request.Request).AwaitsTargetApply)
}

// stalled reports that a member's plan is not on its way, because it needs the plan of another that waits for a person.
func (g *Group) stalled(r *request.Request) bool {
	return g.lacksOutputBecause(r, func(other *request.Request) bool {
		return other.Current.Plan == nil && other.Phase() != request.Planning
	})
}

// lacksOutputBecause reports that r waits for an output, and that cause is true of r itself or of a member that it waits for.
func (g *Group) lacksOutputBecause(r *request.Request, cause func(*request.Request) bool) bool {
	if !r.Unresolved() || r.Phase() != request.Planning {
		return false
	}
	// A member waits only for those before it, so one pass also finds those that wait by way of another.
	affected := map[request.ResourceID]bool{}
	leadsToAffected := func(link request.Link) bool { return affected[link.To] }
	for _, member := range g.Members {
		affected[member.Resource] = cause(member) || slices.ContainsFunc(member.Current.Linking.Pending, leadsToAffected)
		if member.ID == r.ID {
			break
		}
	}
	return affected[r.Resource]
}
