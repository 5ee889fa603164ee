package batch

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// PlannedLater reports that a member cannot be planned until another one has been applied. The batch is approved without it, and
// it is reviewed when it has its plan.
func (g *Group) PlannedLater(r *request.Request) bool {
	if !r.Unresolved() {
		return false
	}
	// A member takes outputs only of those before it, so one pass also finds those that wait by way of another.
	later := map[request.ResourceID]bool{}
	takesOfLater := func(link request.Link) bool { return later[link.To] }
	for _, member := range g.Members {
		waits := member.AwaitsTargetApply() || slices.ContainsFunc(member.Current.Linking.Pending, takesOfLater)
		later[member.Resource] = waits && member.Phase() == request.Planning
		if member.ID == r.ID {
			break
		}
	}
	return later[r.Resource]
}
