package reconcile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
)

// The checks in this file stop a request, before its merge, whose run would differ from what its page says or from a run in a checkout.

// checkFiles refuses a root that reaches for files which the work directory lacks, or has otherwise.
func checkFiles(root *platform.Root) error {
	differences, err := root.Differences()
	if err != nil {
		return needsMending(err)
	}
	if len(differences.Certain) == 0 {
		return nil
	}
	return &holdError{
		cause:   request.HoldSetup,
		message: "The result would differ from a run in a checkout, so the platform team has to change the repo. " + differences.Certain[0],
	}
}

// checkValuesRead refuses a plan that holds other values than the request's page shows.
func (j *job) checkValuesRead(root *platform.Root, planJSON []byte) error {
	if j.r.Deletes() || j.r.Forgets() {
		return nil
	}
	values, err := j.values()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !runner.SurvivesSavedPlan(values[name]) {
			return &holdError{cause: request.HoldPlanFailed, message: "A number in " + name + " has more digits than the engine keeps " +
				"in a saved plan, so the apply would fail. Round it to 15 digits."}
		}
	}
	if j.r.Slot.Shared() {
		return nil // The map is one variable, and its file wins over every other source.
	}
	return checkDefaultsRead(root, values, planJSON)
}

// checkDefaultsRead refuses a plan in which a field that was left blank has another value than the default on the form.
func checkDefaultsRead(root *platform.Root, values tfvars.Values, planJSON []byte) error {
	var planned struct {
		Variables map[string]struct {
			Value json.RawMessage `json:"value"`
		} `json:"variables"`
	}
	if err := json.Unmarshal(planJSON, &planned); err != nil {
		return fmt.Errorf("read the plan's variables: %w", err)
	}
	read := map[string]json.RawMessage{}
	for name, variable := range planned.Variables {
		read[name] = variable.Value
	}
	misread := root.Form.Misread(values, read)
	if len(misread) == 0 {
		return nil
	}
	return &holdError{cause: request.HoldSetup, message: fmt.Sprintf("The engine did not use the default that the form shows for %s. "+
		"The usual cause is TF_VAR_%s in the server's credentials. "+
		"An admin can remove it there, or list the variable under platform in form.hcl.", strings.Join(misread, ", "), misread[0])}
}

// fitToPlan gives a run that has its apply credentials the variables that its saved plan needs.
func (rn *run) fitToPlan() error {
	env, err := rn.workspace.ApplyEnv(rn.env)
	if errors.Is(err, runner.ErrVariable) {
		return &holdError{cause: request.HoldSetup, message: "Sutler stopped, because " + err.Error() + "."}
	}
	if err != nil {
		return err
	}
	rn.env = env
	return nil
}
