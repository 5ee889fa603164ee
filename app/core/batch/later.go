package batch

import "github.com/sutler-portal/sutler/app/core/request"

// PlannedLater reports that a member cannot be planned until another one has been applied. The batch is approved without it, and
// it is reviewed when it has its plan.
func (g *Group) PlannedLater(r *request.Request) bool {
	return false
}
