package enginerun

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// checkNeeds is for a run that has loaded the credentials of a phase. It returns a hold if they lack what the kind needs.
// Without them a provider may fall back to localhost, plan without an error, and fail only after the merge.
func (rn *Run) checkNeeds(phase config.Phase) error {
	missing := rn.form.Kind.NeedsCredentials().Missing(rn.Env.Value)
	if !missing.Any() {
		return nil
	}
	id := rn.subject()
	message := fmt.Sprintf("The %s did not start, because Sutler lacks credentials for %s in %s: %s. "+
		"An admin has to add what is missing to the server's config file, in %s, and then restart the server.",
		phase, id.Kind, id.Place(), missing, config.BlockFor(id, rn.phaseToAdvise(phase)))
	if alternatives := missing.Alternatives(); alternatives != "" {
		message += " " + alternatives
	}
	if rn.host.Sandboxed {
		message += " The demo installs no real provider, unless it is started with --real-providers."
	}
	return step.Hold(request.HoldNoCredentials, message)
}

// phaseToAdvise is "" if the apply is known to lack credentials as the plan does. A block for the plan alone would then only
// lead to a second hold.
func (rn *Run) phaseToAdvise(lacking config.Phase) config.Phase {
	credentials, id := rn.host.Credentials, rn.subject()
	if lacking == config.ApplyPhase || credentials.HasCommand(id, config.ApplyPhase) {
		return lacking
	}
	forApply, _ := credentials.For(id, config.ApplyPhase)
	if rn.form.Kind.NeedsCredentials().Missing(runner.Env(forApply).Value).Any() {
		return ""
	}
	return lacking
}
