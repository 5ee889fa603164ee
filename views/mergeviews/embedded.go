package mergeviews

import (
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
}

var stateStatuses = map[State]ui.Status{
	Open:   {Tone: ui.Wait, Label: "Open"},
	Merged: {Tone: ui.Good, Label: "Merged"},
	Closed: {Tone: ui.Plain, Label: "Closed"},
}
