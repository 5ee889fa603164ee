package plan

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/core/request"
)

// checkFailed is how both engines sum up an assertion of a check block that is false.
const checkFailed = "Check block assertion failed"

// causedBySutler matches the warnings that come from how Sutler runs the engine, and say nothing of the module or the values.
var causedBySutler = regexp.MustCompile(`^(Incomplete lock file information|Resource targeting is in effect|` +
	`Applied changes may be incomplete|` +
	`Some objects will no longer be managed|Resource going to be removed from the state)`)

// Warning reads a line of the engine's -json output, and reports whether it is a warning that people should see.
func Warning(line string, secrets *Secrets) (request.EngineWarning, bool) {
	var m message
	if !strings.Contains(line, `"warning"`) || json.Unmarshal([]byte(line), &m) != nil {
		return request.EngineWarning{}, false
	}
	d := m.Diagnostic
	if d == nil || d.Severity != "warning" || causedBySutler.MatchString(d.Summary) {
		return request.EngineWarning{}, false
	}
	return request.EngineWarning{
		Summary:     secrets.clean(d.Summary),
		Detail:      secrets.clean(d.Detail),
		Where:       secrets.clean(m.where()),
		FailedCheck: d.Summary == checkFailed,
	}, true
}

// failedChecks lists each message of the check blocks that do not pass. The engine reports any other failed condition as an error.
func failedChecks(checks []tfjson.CheckResultStatic, secrets *Secrets) []request.EngineWarning {
	var failed []request.EngineWarning
	for _, check := range checks {
		if check.Address.Kind != tfjson.CheckKindCheckBlock {
			continue
		}
		for _, instance := range check.Instances {
			if instance.Status != tfjson.CheckStatusFail && instance.Status != tfjson.CheckStatusError {
				continue
			}
			warning := request.EngineWarning{Summary: checkFailed, Where: secrets.clean(instance.Address.ToDisplay), FailedCheck: true}
			if instance.Status == tfjson.CheckStatusError {
				warning.Summary = "Check block could not be evaluated"
			}
			if len(instance.Problems) == 0 {
				failed = append(failed, warning)
			}
			for _, problem := range instance.Problems {
				warning.Detail = secrets.clean(problem.Message)
				failed = append(failed, warning)
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b request.EngineWarning) int { return strings.Compare(a.Where, b.Where) })
	return failed
}
