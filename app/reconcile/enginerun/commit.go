package enginerun

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// PlanCommit returns what applying a commit would change in a resource's root, or why that cannot be told. It belongs to no
// request, has the credentials for planning, and can only read the state.
func (h *Host) PlanCommit(
	ctx context.Context, log *slog.Logger, at *platform.Snapshot, resource request.Resource, workspace string,
) (plan.Parsed, *plan.Diagnostic) {
	parsed, diagnostics, err := h.planCommit(ctx, at, resource, workspace)
	switch {
	case err == nil:
		return parsed, nil
	case len(diagnostics) > 0:
		diagnostics[0].Restricted = resource.Slot.Traits().SharesRoot
		return parsed, &diagnostics[0]
	}
	return parsed, Explain(ctx, log, err, resource.ID)
}

// Explain says why a plan outside any request could not be made. Only the message of a hold is safe to show. Other errors are logged.
func Explain(ctx context.Context, log *slog.Logger, err error, id request.ResourceID) *plan.Diagnostic {
	if hold, explained := errors.AsType[*step.HoldError](err); explained {
		return &plan.Diagnostic{Summary: strings.TrimSuffix(hold.Message, ".")}
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "a plan outside any request could not be made", "resource", id, "error", err)
	}
	return &plan.Diagnostic{Summary: "The server could not run the plan", Detail: "An admin will find the cause in its log."}
}

func (h *Host) planCommit(
	ctx context.Context, at *platform.Snapshot, resource request.Resource, workspace string,
) (parsed plan.Parsed, diagnostics []plan.Diagnostic, err error) {
	root, err := at.Root(resource.ID, resource.Slot, resource.Root)
	if err != nil {
		return parsed, nil, step.RepoFault(err)
	}
	if err := h.CheckRoot(root); err != nil {
		return parsed, nil, err
	}
	rn, err := h.Unlogged(root, workspace)
	if err != nil {
		return parsed, nil, err
	}
	defer func() { err = errors.Join(err, rn.Workspace.Remove()) }()
	if root.BuiltInState() {
		env, endAccess := h.State.GrantRead(resource.Root)
		defer endAccess()
		rn.Env = env
		rn.Secrets.Add(env["TF_HTTP_PASSWORD"])
	}
	committed, err := at.ReadSlot(resource.Slot)
	if err != nil && root.Protected {
		return parsed, nil, step.RepoFault(err)
	}
	if err := rn.LoadTeamSecrets(ctx, resource.Root, committed); err != nil {
		return parsed, nil, err
	}
	planJSON, err := rn.planAsCommitted(ctx, root)
	if errors.Is(err, runner.ErrEngine) {
		findings, _ := rn.Diagnose(ctx) // Without any, the server's log gets the error.
		return parsed, findings.Diagnostics, err
	}
	if err != nil {
		return parsed, nil, err
	}
	parsed, err = plan.Parse(planJSON, &rn.Secrets, nil)
	return parsed, nil, err
}

func (rn *Run) planAsCommitted(ctx context.Context, root *platform.Root) ([]byte, error) {
	spec, err := root.AsCommitted()
	if err != nil {
		return nil, err
	}
	if err := rn.LoadCredentials(ctx, config.PlanPhase); err != nil {
		return nil, err
	}
	if err := rn.checkNeeds(config.PlanPhase); err != nil {
		return nil, err
	}
	if err := rn.CheckTeamSecrets(); err != nil {
		return nil, err
	}
	if err := rn.Init(ctx, spec); err != nil {
		return nil, err
	}
	return rn.Plan(ctx, runner.Scope{})
}
