package builtin

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// planForget plans to take the resource's objects out of the state. partial reports that the rest of the root is left out.
func planForget(ctx context.Context, j *step.Job, rn *enginerun.Run, root *platform.Root) (planJSON []byte, partial bool, err error) {
	state, err := rn.ReadState(ctx, rn)
	if err != nil {
		return nil, false, err
	}
	made := root.Objects(j.Request.MadeVersions()...)
	state.Objects = slices.DeleteFunc(state.Objects, func(o plan.Object) bool { return !made.Owns(o.Address) })

	// The rest of a root may depend on the resource, so the engine has to plan it. The last way out of a stuck request
	// must not depend on that rest, which is then left as it is.
	if !made.Whole() && !j.Request.Current.ForgetsInstead {
		if err := rn.Workspace.Lay(plan.ForgetCode(state.Objects)); err != nil {
			return nil, false, err
		}
		planJSON, err = rn.Plan(ctx, runner.Scope{})
		return planJSON, false, err
	}

	// Sutler writes this plan itself, so that no provider is asked.
	planJSON, err = plan.ForgetPlan(state.Objects, rn.EngineVersion)
	if err != nil {
		return nil, false, err
	}
	return planJSON, !made.Whole(), rn.Workspace.PlanRemoval(assess.Addresses(state), planJSON)
}
