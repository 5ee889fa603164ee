package step

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// TeamsHold returns the hold for a request that must not go on because sutler.hcl has lost one of its teams, or nil.
// What ends a resource or gives it away goes on without its team, and so does what has been merged.
func (j *Job) TeamsHold(main *platform.Snapshot) *HoldError {
	r := j.Request
	goesOnAlone := r.Action.Traits().ForOrphans || r.Source.Expiry != "" || r.NeedsRepair()
	switch {
	case r.Transfers() && !main.Catalog.HasTeam(r.Move.To.Team):
		message := "Team " + r.Move.To.Team + " is no longer in the platform team's configuration, so it cannot get the resource."
		return &HoldError{request.Hold{Cause: request.HoldSetup, Failure: request.NotAllowed, Message: message}}
	case r.Source.TakeOver && !r.NeedsRepair() && main.Catalog.HasTeam(r.Resource.Team):
		message := "Team " + r.Resource.Team + " exists again, and has not asked for this. The request cannot go on while the team exists."
		return &HoldError{request.Hold{Cause: request.HoldSetup, Failure: request.NotAllowed, Message: message}}
	case !goesOnAlone && !main.Catalog.HasTeam(r.Resource.Team):
		return &HoldError{request.Hold{Cause: request.HoldTeamGone, Message: "Team " + r.Resource.Team + " is no longer in sutler.hcl."}}
	}
	if err := j.Source.FormerTeamFault(main, r.Destination().Team); err != nil && !r.Forgets() {
		message := "Team " + r.Resource.Team + " is gone, and its last block in git no longer fits sutler.hcl, so the module would lack " +
			"its values. Put the block back with its values, and have the team make this request."
		return &HoldError{request.Hold{Cause: request.HoldSetup, Message: message}}
	}
	return nil
}
