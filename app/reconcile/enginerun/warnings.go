package enginerun

import (
	"context"
	"io"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// warningLines are the engine's lines that hold a warning. They are not scrubbed yet, since a run learns its secrets last.
type warningLines struct {
	checks, others []string
	// seen has the words of those that are kept. A provider repeats a warning for each instance of a resource.
	seen map[string]bool
}

// keep takes any line of the engine's output.
func (w *warningLines) keep(line string) {
	warning, ok := plan.Warning(line, &plan.Secrets{})
	if !ok || w.seen[warning.Words()] {
		return
	}
	kept := &w.others
	if warning.FailedCheck {
		kept = &w.checks
	}
	if len(*kept) == request.MaxWarnings {
		return
	}
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	w.seen[warning.Words()] = true
	*kept = append(*kept, line)
}

// PlanWarnings returns the warnings of a plan, less its failed checks, which the plan itself lists.
func (rn *Run) PlanWarnings() request.EngineWarnings { return rn.readWarnings(rn.warnings.others) }

// HasWarnings reports whether the engine has warned of anything.
func (rn *Run) HasWarnings() bool { return len(rn.warnings.seen) > 0 }

// ApplyWarnings returns those of an apply that has succeeded. The run needs the credentials to read the state, because a warning
// may quote a secret that the apply has made. Without the state, only the summaries are kept.
func (rn *Run) ApplyWarnings(ctx context.Context) request.EngineWarnings {
	_, stateErr := rn.ReadState(ctx, io.Discard)
	warnings := rn.readWarnings(slices.Concat(rn.warnings.checks, rn.warnings.others))
	if stateErr != nil {
		for i := range warnings {
			warnings[i].Detail = ""
		}
	}
	return warnings
}

func (rn *Run) readWarnings(lines []string) (warnings request.EngineWarnings) {
	for _, line := range lines {
		warning, _ := plan.Warning(line, &rn.Secrets)
		warning.Restricted = rn.restricted(line)
		warnings = append(warnings, warning.Clipped())
	}
	return warnings
}
