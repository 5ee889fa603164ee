package resourceviews

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// DriftCheck is the last check of a resource for drift.
type DriftCheck struct {
	// At is zero if there has been none.
	At time.Time
	// Changes would undo what was changed outside Sutler.
	Changes []plan.Change
	// Failure is nil unless the check could not be made.
	Failure *plan.Diagnostic
}

// awaitsCheck reports whether the result of a check is about to come: one that was asked for, or the first of its health.
func (r Detail) awaitsCheck() bool {
	neverProbed := r.ProbedAt.IsZero() && r.Lag != platform.Added
	return r.Checking || neverProbed
}

// needsApply reports whether git is ahead of the resource, or Sutler has never applied it. Drift has a card of its own.
func (r Detail) needsApply() bool {
	neverApplied := r.Inputs == "" && r.Sync != resources.Drifted
	return r.Behind() || r.UsesStale || neverApplied
}
