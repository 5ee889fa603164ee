package requestviews

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Comparison sets the current plan against an earlier one.
type Comparison struct {
	// Baseline says which plan the earlier one is, and Revision and Seal are its own.
	Baseline requests.Baseline
	Revision int
	Seal     request.Seal
	// Differs names the parts of the seal that are not the same.
	Differs     string
	Rows        []valuediff.Row
	Differences listing.Paged[plan.Difference]
}

var baselineTitles = map[requests.Baseline]string{
	requests.LastLook:     "Changed since your last look",
	requests.ApprovedPlan: "Changed since it was approved",
	requests.FirstPlan:    "Changed since its first plan",
}

// comparedRevisions names the two plans that are compared.
func (v Detail) comparedRevisions() string {
	if v.Since.Revision == v.Current.Number {
		return "Planned again"
	}
	return fmt.Sprintf("Revision %d → %d", v.Since.Revision, v.Current.Number)
}

// changesDiffer reports whether the two plans make other changes, even if none that can be shown.
func (v Detail) changesDiffer() bool { return v.Since.Seal.Changes != v.Current.Plan.Seal.Changes }

// hidesValues reports whether the plan has a sensitive value.
func (v Detail) hidesValues() bool {
	for _, change := range v.Changes {
		for _, attr := range change.Attributes {
			if strings.Contains(attr.After, plan.Hidden) {
				return true
			}
		}
	}
	return false
}

// difference returns the change to name a difference by, and what kind of difference it is.
func difference(d plan.Difference) (*plan.Change, string) {
	switch {
	case d.Was == nil:
		return d.Is, "new in this plan"
	case d.Is == nil:
		return d.Was, "no longer planned"
	case d.Was.Verb != d.Is.Verb:
		return d.Is, "was: " + string(d.Was.Verb)
	}
	return d.Is, "with other values"
}

// changedLines writes the attributes of a change that the other one lacks, one to a line. Either may be nil.
func changedLines(change, other *plan.Change) string {
	var b strings.Builder
	for _, attr := range cmp.Or(change, &plan.Change{}).Attributes {
		if other == nil || !slices.Contains(other.Attributes, attr) {
			fmt.Fprintf(&b, "%s: %s\n", attr.Path, strings.TrimPrefix(attr.Before+" → "+cmp.Or(attr.After, "null"), " → "))
		}
	}
	return b.String()
}
