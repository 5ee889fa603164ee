package enginerun

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// LoadTeamSecrets gives the engine the secrets that a var file names, as TF_VAR_*. The run also learns all others that are stored for
// the root, since the state may still hold them.
func (rn *Run) LoadTeamSecrets(ctx context.Context, root request.RootID, file request.Content) error {
	if !rn.form.Kind.UsesSecrets() && len(file.Notes(request.SecretNote)) == 0 {
		return nil
	}
	outputs, err := rn.host.Vault.Outputs(ctx, root)
	if err != nil {
		return err
	}
	for _, value := range outputs {
		rn.Secrets.AddOutput(value)
	}
	given, err := rn.host.Vault.Given(ctx, root)
	if err != nil {
		return err
	}
	for _, secret := range given {
		rn.Secrets.Add(secret.Text)
	}
	if rn.Env == nil {
		rn.Env = runner.Env{}
	}
	ids, texts := file.Notes(request.SecretNote), teamsecrets.NamedIn(file, given)
	for _, field := range rn.form.SecretFields() {
		text, stored := texts[field.Name]
		if stored {
			rn.Env["TF_VAR_"+field.Name] = text
		} else if _, named := ids[field.Name]; named {
			rn.lostSecret = field.Name
		}
	}
	return nil
}

// CheckTeamSecrets is for a run that has its credentials, and is about to plan. It returns a hold if a secret field has no value.
func (rn *Run) CheckTeamSecrets() error {
	const advice = "Its team has to enter the secret, by editing the open request or by changing the resource."
	if rn.lostSecret != "" {
		return step.Hold(request.HoldPlanFailed, fmt.Sprintf("The configuration names a secret for %s that is not stored for this resource. "+
			"A secret cannot be copied from another resource, and one that was replaced is not kept. %s", rn.lostSecret, advice))
	}
	for _, field := range rn.form.SecretFields() {
		if _, set := rn.Env["TF_VAR_"+field.Name]; field.Required && !set {
			return step.Hold(request.HoldPlanFailed, fmt.Sprintf("The secret %s has not been given. %s", field.Name, advice))
		}
	}
	return nil
}

// LogIsHeldBack reports that the log of an apply stops at a line which may hold a secret that the apply has just made.
func (rn *Run) LogIsHeldBack() bool { return rn.log.heldBack }

// ReleaseLog reads an apply's output again, to its end. The run has to have read the state, and so know the new secrets.
func (rn *Run) ReleaseLog(ctx context.Context) error {
	if !rn.log.heldBack {
		return nil
	}
	rn.log, rn.warnings = runLog{save: rn.log.save}, warningLines{}
	_, err := rn.Workspace.FollowApply(ctx, rn)
	return err
}
