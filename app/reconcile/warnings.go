package reconcile

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// maxWarnings bounds the failed checks that one run may put in the database, and likewise its other warnings.
const maxWarnings = 20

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
	if len(*kept) == maxWarnings {
		return
	}
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	w.seen[warning.Words()] = true
	*kept = append(*kept, line)
}

// ofPlan is never nil. The failed checks come from the plan itself, so that they are known of an applier's plan too.
func (w *warningLines) ofPlan(rn *run, failedChecks []request.EngineWarning, shared bool) request.EngineWarnings {
	warnings := request.EngineWarnings{}
	for _, check := range failedChecks[:min(len(failedChecks), maxWarnings)] {
		// A check belongs to no entry, and its message may quote any of them.
		check.Restricted = shared
		warnings = append(warnings, clipWarning(check))
	}
	return append(warnings, rn.readWarnings(w.others)...)
}

// ofApply returns the findings of an apply that has succeeded. rn has to be equipped to read the state, because a warning
// may quote a secret that the apply has made. Without the state, only the summaries are kept.
func (w *warningLines) ofApply(ctx context.Context, rn *run) store.Findings {
	stateKnown := rn.learnState(ctx) == nil
	warnings := rn.readWarnings(slices.Concat(w.checks, w.others))
	if !stateKnown {
		for i := range warnings {
			warnings[i].Detail = ""
		}
	}
	return store.Findings{Warnings: warnings}
}

func (w *warningLines) empty() bool { return len(w.seen) == 0 }

func (rn *run) learnState(ctx context.Context) error {
	state, err := rn.workspace.ShowState(ctx, rn.env, io.Discard)
	if err != nil {
		return err
	}
	_, err = plan.ParseState(state, &rn.secrets)
	return err
}

func (rn *run) readWarnings(lines []string) (warnings request.EngineWarnings) {
	for _, line := range lines {
		warning, _ := plan.Warning(line, &rn.secrets)
		warning.Restricted = rn.restricted(line)
		warnings = append(warnings, clipWarning(warning))
	}
	return warnings
}

// maxWarningBytes is short, since a plan's warnings are read and written with its request.
const maxWarningBytes = 1000

func clipWarning(w request.EngineWarning) request.EngineWarning {
	for _, text := range []*string{&w.Summary, &w.Detail, &w.Where} {
		if len(*text) > maxWarningBytes {
			*text = strings.ToValidUTF8((*text)[:maxWarningBytes], "") + " […]"
		}
	}
	return w
}
