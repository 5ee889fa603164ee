package adminviews

import (
	"cmp"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Operations is the view model of the page of what holds applies up.
type Operations struct {
	Repo    admin.RepoFaults
	Freezes []Freeze
	// Frozen are the requests that a freeze holds up, and Lanes those that hold a lane or wait for one.
	Frozen, Lanes []request.Request
	Locks         []Lock
	Nodes         []Node
	// Freezable are the suggestions for what to freeze.
	Freezable []string
	// Typed is what the form for a new freeze holds, and Problems what is wrong with that.
	Typed    admin.FreezeForm
	Problems widgets.FormProblems
}

// Freeze is a freeze that is in force.
type Freeze struct {
	ID string
	// Covers is an environment or a root, and By the name of who made it.
	Covers, By string
	Reason     string
	Until      time.Time
}

// Lock is a lock on a state in the built-in backend.
type Lock struct {
	Root request.RootID
	// Request is the one that took it, or "".
	Request request.ID
	Since   time.Time
	// Live is false once the run that took it has ended, so that nothing will release it.
	Live bool
}

// Node is one of the installation's servers.
type Node struct {
	Host, Version string
	// Web is true if it serves the portal, and Works if it runs the engine.
	Web, Works bool
	// Environments are the only ones that it works on. None means all.
	Environments []string
	// Seen is its last heartbeat, and Heard is true if that is recent.
	Seen  time.Time
	Heard bool
	// Leaving is true once it has been told to stop.
	Leaving bool
}

func (n Node) status() ui.Status {
	switch {
	case n.Leaving && n.Heard:
		return ui.Status{Tone: ui.Wait, Label: "Stopping"}
	case n.Leaving:
		return ui.Status{Tone: ui.Plain, Label: "Stopped"}
	case n.Heard:
		return ui.Status{Tone: ui.Good, Label: "Up"}
	}
	return ui.Status{Tone: ui.Bad, Label: "Not responding"}
}

func (n Node) duties() string {
	work := cmp.Or(strings.Join(n.Environments, ", "), "every environment") + "."
	switch {
	case !n.Works:
		return "Serves the portal."
	case n.Web:
		return "Serves the portal, and runs plans and applies for " + work
	}
	return "Runs plans and applies for " + work
}

var laneStatuses = map[request.LanePlace]ui.Status{
	request.HoldsLane:    {Tone: ui.Busy, Label: "Its turn"},
	request.BlocksLane:   {Tone: ui.Bad, Label: "Blocks the queue until it is fixed"},
	request.WaitsForLane: {Tone: ui.Wait, Label: "Waiting"},
}

// untilHelp gives examples of when a freeze ends, with tomorrow's date.
func untilHelp(now time.Time) string {
	return "For example: 4 hours, 3 days, or " + now.UTC().AddDate(0, 0, 1).Format(time.DateOnly) + " 18:00. Times are in UTC."
}
