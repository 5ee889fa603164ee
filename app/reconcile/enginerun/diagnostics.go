package enginerun

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Fail ends a logged run, other than an apply, on which the engine reported a failure. It returns the diagnostics.
func (rn *Run) Fail(ctx context.Context) (store.Findings, error) {
	findings, diagnoseErr := rn.Diagnose(ctx)
	scrubErr := rn.ScrubLog(ctx, rn.ID)
	_, err := rn.job.Save(ctx, step.Always, nil, store.RunEnd{ID: rn.ID, Result: request.Errored, Findings: findings})
	return findings, errors.Join(diagnoseErr, scrubErr, err) // The run ends whatever else has failed.
}

// ScrubLog removes from a stored log the secrets that this run has learnt since it was written.
func (rn *Run) ScrubLog(ctx context.Context, id request.RunID) error {
	return rn.job.Store.ScrubLog(ctx, id, rn.Secrets.Scrub)
}

// Diagnose finishes the log of a run that did not succeed, and returns its diagnostics. They may quote from the state, so it
// learns that one's secrets first.
func (rn *Run) Diagnose(ctx context.Context) (store.Findings, error) {
	_, _ = rn.ReadState(ctx, io.Discard) // A run that failed before it reached the state cannot have quoted from it.
	return rn.Diagnostics()
}

// Diagnostics is Diagnose for a run that has learnt all the secrets that it can.
func (rn *Run) Diagnostics() (store.Findings, error) {
	if _, err := rn.Write([]byte("\n")); err != nil { // A crash may end in mid-line.
		return store.Findings{}, err
	}
	var findings store.Findings
	for _, line := range rn.log.errors {
		text, diagnostic := plan.LogLine(line, &rn.Secrets)
		address, code := plan.Subject(line)
		field, harmless := rn.form.Blame(diagnostic.Detail, code)
		diagnostic.Detail = clip(diagnostic.Detail)
		diagnostic.Restricted = rn.restricted(line) && (!harmless || address != "")
		if !diagnostic.Restricted {
			diagnostic.Field = field
		}
		rn.log.add(store.Line{Text: clip(text), Restricted: diagnostic.Restricted}) // Even to a log that is full.
		findings.Diagnostics = append(findings.Diagnostics, *diagnostic)
	}
	if len(findings.Diagnostics) == 0 {
		findings.Diagnostics = []plan.Diagnostic{{
			Summary:    "The run stopped without an error message",
			Detail:     "Its last line: " + rn.Secrets.Scrub(rn.log.last),
			Restricted: rn.visible != nil,
		}}
	}
	return findings, rn.log.flush()
}

// FoundNothingToImport reports that the engine has said that there is no thing to import to that address.
func (rn *Run) FoundNothingToImport(address string) bool {
	return slices.ContainsFunc(rn.log.errors, func(line string) bool {
		_, d := plan.LogLine(line, new(plan.Secrets))
		detail := strings.ReplaceAll(d.Detail, `\"`, `"`) // The engine writes an address with or without escapes.
		return d.FailureCause() == request.Missing && strings.Contains(detail, `"`+address+`"`)
	})
}

// ForgetErrors drops the errors so far, before a command is tried in another way.
func (rn *Run) ForgetErrors() { rn.log.errors = nil }
