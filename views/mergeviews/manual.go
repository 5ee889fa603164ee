package mergeviews

import (
	"cmp"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// ManualMR is the view model of a merge request that was written by hand.
type ManualMR struct {
	Number                    int
	URL, Author, Branch, Head string
	State                     State
	// Problem says why nothing can be planned, or is "".
	Problem string
	// Released is a reviewer's leave to plan Head, or nil. Planning is true until those plans are made.
	Released *request.Act
	Planning bool
	// Summary counts what the plans do to resources. It is "" before the first plan.
	Summary string
	// Risky is true if a plan destroys or replaces anything, or could not be made.
	Risky bool
	// Resources and Roots count what it affects that the reader may see. Hidden counts the other roots.
	Resources, Roots, Hidden int
	// Barred says why the reader cannot release it, or is nil.
	Barred error
	// StepUp is an environment whose rule for signing in is all that bars them, or "".
	StepUp string
	// Warnings are about the resources that it would leave without their team, their code or their values.
	Warnings []Warning
}

// Warning is one thing that such a merge request strands.
type Warning struct {
	Headline, Advice string
	Resources        []request.ResourceID
	Requests         []stranded.Request
}

// Root is a root that such a merge request affects.
type Root struct {
	ID        request.RootID
	Resources []request.ResourceID
	// Plan is nil until it has been planned.
	Plan *RootPlan
}

// RootPlan is what the merge request would do to a root.
type RootPlan struct {
	// Impacts has one for each of the root's resources, and one more if objects change that are nobody's.
	Impacts []ui.Status
	Changes []plan.Change
	// Failure is nil unless the plan could not be made.
	Failure *plan.Diagnostic
}

func (mr ManualMR) status() ui.Status {
	switch {
	case mr.State == Merged:
		return ui.Status{Tone: ui.Plain, Label: "Merged"}
	case mr.State == Closed:
		return ui.Status{Tone: ui.Plain, Label: "Closed"}
	case mr.Problem != "":
		return ui.Status{Tone: ui.Bad, Label: "Cannot be planned"}
	case mr.Planning:
		return ui.Status{Tone: ui.Busy, Label: "Planning"}
	case len(mr.Warnings) > 0:
		return ui.Status{Tone: ui.Bad, Label: "Leaves resources behind"}
	case mr.Released == nil:
		return ui.Status{Tone: ui.Wait, Label: "Waiting for a reviewer"}
	case mr.Risky:
		return ui.Status{Tone: ui.Bad, Label: "Destroys something, or has errors"}
	}
	return ui.Status{Tone: ui.Good, Label: "Planned"}
}

// standingTone is that of the note on the plans, which the warnings above it do not change.
func (mr ManualMR) standingTone() ui.Tone {
	if len(mr.Warnings) > 0 && mr.Roots == 0 {
		return ui.Plain
	}
	mr.Warnings = nil
	return mr.status().Tone
}

// gist sums it up for a list.
func (mr ManualMR) gist() string {
	if len(mr.Warnings) > 0 {
		return mr.Warnings[0].Headline
	}
	return cmp.Or(mr.Summary, ui.Count(mr.Resources, "resource"))
}

// awaitsRelease reports whether there is something to plan, and no reviewer has allowed that yet.
func (mr ManualMR) awaitsRelease() bool {
	return mr.State == Open && mr.Released == nil && mr.Roots > 0
}

func (mr ManualMR) releaseLabel() string {
	if mr.Released == nil {
		return "Plan this commit"
	}
	return "Plan it again"
}

// shownChanges is the most changes that are shown of a root, which keeps a page of many roots small.
const shownChanges = 100

// startsOpen reports whether a change is shown unfolded.
func (p RootPlan) startsOpen(change plan.Change) bool {
	return len(p.Changes) <= ui.SmallList && widgets.Destructive(change)
}
