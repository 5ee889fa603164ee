package assess

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// checkKeepsResource holds a transfer whose plan would destroy or replace a part of the resource, or make it a second time.
func checkKeepsResource(r *request.Request, root *platform.Root, parsed plan.Parsed) error {
	if !r.Transfers() {
		return nil
	}
	kind := root.Form.Kind
	for _, change := range parsed.Changes {
		if (change.Verb == plan.Destroy || change.Verb == plan.Replace) && !kind.OnlyGrantsAccess(change.Type) {
			return step.Hold(request.HoldSetup, fmt.Sprintf("A transfer must keep the resource as it is, and this plan would %s %s. "+
				"If the module makes a real name from var.team, it has to use original_team for that. "+
				"If the object only grants access, form.hcl has to list %s under access_objects.", change.Verb, change.Address, change.Type))
		}
	}
	own := root.Objects(r.MadeVersions()...)
	for _, change := range parsed.Drift {
		if change.Verb == plan.Destroy && own.Owns(change.Address) && !kind.OnlyGrantsAccess(change.Type) {
			return step.Hold(request.HoldSetup, fmt.Sprintf("The plan for team %s did not find %s, so it would make a second one. "+
				"Either it was deleted outside Sutler, or the credentials for that team lead to another account.", r.Move.To.Team, change.Address))
		}
	}
	if parsed.Summary.Add > 0 && !own.OwnsAny(parsed.Existing) {
		return step.Hold(request.HoldSetup, "The Terraform state has nothing of this resource, so the plan would make a second one.")
	}
	return nil
}
