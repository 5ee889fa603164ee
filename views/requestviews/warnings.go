package requestviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// warnsOfDataLoss reports whether the plan loses data, and has yet to be applied.
func (v Detail) warnsOfDataLoss() bool {
	p := v.Current.Plan
	pending := v.Closed == nil && v.Current.Apply == nil
	return p != nil && p.LosesData() && pending
}

// destruction says that n objects are destroyed. It names the first few, as far as the reader may see them.
func (v Detail) destruction(n int) string {
	var named []string
	for _, changes := range [][]plan.Change{v.Changes, v.UnrelatedChanges} {
		for _, c := range changes {
			if widgets.Destructive(c) && len(named) < 3 {
				named = append(named, c.Address)
			}
		}
	}
	text := "It destroys or replaces " + ui.Count(n, "object")
	switch len(named) {
	case 0:
		return text + "."
	case n:
		return text + ": " + strings.Join(named, ", ") + "."
	}
	return text + ", among them " + strings.Join(named, ", ") + "."
}

// blamedLabel is the label of the field that an error is about, or "".
func (v Detail) blamedLabel(d plan.Diagnostic) string {
	for _, row := range v.Rows {
		if row.Field == d.Field {
			return row.Label
		}
	}
	return ""
}

// warningsFirst reports whether the engine's warnings concern the reader. A failed check may be about the team's values,
// and any other warning is about the module, which is the platform team's.
func (v Detail) warningsFirst(a *access.Actor) bool {
	return v.Warnings.FailedChecks() > 0 || a.HasPlatformRole() && v.Closed == nil
}
