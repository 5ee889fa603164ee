package mergeviews

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// MergeRequest is the view model of a merge request on the embedded forge.
type MergeRequest struct {
	Number        int
	Title, Branch string
	State         State
	OpenedAt      time.Time
	// MergeCommit is "" until it is merged.
	Head, MergeCommit string
	// Of is the request that it was opened for.
	Of    request.Request
	Files []File
	// Pruned is true once git has dropped the commits. There are then no Files.
	Pruned bool
	// Changes are the plan's, with only their verbs and addresses.
	Changes []plan.Change
	Checks  []Check
}

// File is a file that a merge request changes.
type File struct{ Path, Before, After string }

// Check is one of Sutler's status checks.
type Check struct {
	Name, Description string
	Status            ui.Status
	// PassesPlan is true for the plan's check once it has passed.
	PassesPlan bool
}

// revision returns the last revision that was proposed in this merge request. The request may have gone on in another.
func (mr MergeRequest) revision() request.Revision {
	for _, rev := range slices.Backward(mr.Of.Revisions()) {
		if rev.Branch == 0 {
			continue
		}
		if proposed := mr.Of.Branches[rev.Branch-1].MR; proposed != nil && proposed.Number == mr.Number {
			return rev
		}
	}
	return request.Revision{}
}

// statusOf qualifies the pass of a plan that a reader must not take for harmless.
func (mr MergeRequest) statusOf(check Check) ui.Status {
	rev := mr.revision()
	switch p := rev.Plan; {
	case !check.PassesPlan || p == nil:
		return check.Status
	case p.LosesData() && rev.Waived():
		return ui.Status{Tone: ui.Bad, Label: "Passed by waiver, loses data"}
	case p.LosesData():
		return ui.Status{Tone: ui.Bad, Label: "Passed, but loses data"}
	case rev.Waived():
		return ui.Status{Tone: ui.Wait, Label: "Passed by waiver"}
	case !p.Policy.Clean() || p.Warnings.FailedChecks() > 0:
		return ui.Status{Tone: ui.Wait, Label: "Passed with warnings"}
	}
	return check.Status
}

var stateStatuses = map[State]ui.Status{
	Open:   {Tone: ui.Wait, Label: "Open"},
	Merged: {Tone: ui.Good, Label: "Merged"},
	Closed: {Tone: ui.Plain, Label: "Closed"},
}
