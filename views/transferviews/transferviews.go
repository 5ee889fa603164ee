// Package transferviews renders the pages on which one resource, or all of a team's, are given to another team.
package transferviews

import (
	"net/url"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Form is the view model of the page on which one resource is transferred.
type Form struct {
	requests.Preview
	Typed requests.Submission
	// Freeze takes the place of the portal's, and may be nil.
	Freeze *widgets.Freeze
	// Obstacles stand in the way of the transfer as it is chosen. Refused say why the form that was just sent was refused.
	Obstacles, Refused widgets.FormProblems
}

// ready reports that only the reason is missing.
func (v Form) ready() bool { return v.Draft.Move != nil && len(v.Obstacles) == 0 }

// asksForName reports that the resource's name is taken in the chosen team, or that another one has been typed.
func (v Form) asksForName() bool { return v.Typed.ToName != "" || v.Obstacles.Of("to_name") != "" }

// TeamForm is the view model of the page on which all of a team's resources are transferred.
type TeamForm struct {
	requests.Holdings
	Typed requests.TeamSubmission
	// Trial is what would become of each resource. It is empty until a team is chosen.
	Trial   requests.TeamOutcome
	Refused widgets.FormProblems
}

// typedFor returns what was typed into the form for an action, and what was wrong with it. Both are empty for any other form.
func (v TeamForm) typedFor(action request.Action) (requests.TeamSubmission, widgets.FormProblems) {
	if v.Typed.Action != action {
		return requests.TeamSubmission{}, nil
	}
	return v.Typed, v.Refused
}

// alonePath is where a resource that was skipped can be dealt with by itself.
func alonePath(o requests.Outcome, toTeam string) string {
	switch {
	case o.Request != "":
		return paths.Request(o.Request)
	case toTeam != "":
		return paths.Transfer(o.Resource) + "?to_team=" + url.QueryEscape(toTeam)
	}
	return paths.Resource(o.Resource)
}

// outcomePath is the request of an outcome, or else its resource.
func outcomePath(o requests.Outcome) string { return alonePath(o, "") }
