// Package requestviews renders a request's page, the list of requests and the reviewers' inbox.
package requestviews

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Detail is the view model of a request's page.
type Detail struct {
	requests.RequestPage
	// Freeze, Since and Logs take the place of the portal's. The first two may be nil.
	Freeze *widgets.Freeze
	Since  *Comparison
	Logs   []Log
	// Reading says which part of the plan is shown.
	Reading requests.PageOptions
	// Place is where in the inbox the request was opened.
	Place InboxPlace
	// Refused is the action that was just refused, if any.
	Refused Refusal
}

// Refusal keeps what was typed into an action that did not go through.
type Refusal struct {
	Verb    string
	Message string
	Reason  string
}

// typed is what was typed for one of those verbs, if that is what was refused.
func (r Refusal) typed(verbs ...string) string {
	if slices.Contains(verbs, r.Verb) {
		return r.Reason
	}
	return ""
}

// actionPath is where one of the page's buttons posts.
func (v Detail) actionPath(verb string) string {
	return v.Place.keptIn(paths.Request(v.ID) + "/" + verb)
}

// offersNext reports whether the reader works through an inbox.
func (v Detail) offersNext(a *access.Actor) bool {
	return v.Place.At > 0 || a.Approves() && !a.InTeam(v.Resource.Team)
}

// isElsewhere reports that a link leaves the portal, so that the reader's role here does not open it.
func isElsewhere(f page.Frame, link string) bool {
	return !strings.HasPrefix(link, "/") && !strings.HasPrefix(link, f.BaseURL+"/")
}

// leftAResource reports that the request is done, and was not one to remove its resource, whose pages are open to the reader.
func (v Detail) leftAResource() bool {
	return v.Phase() == request.Done && !v.Action.Ends() && v.SeesResource
}

// askAgainPath is where a request that was turned down can be made anew. Only some actions have a form to fill in.
func (v Detail) askAgainPath() string {
	if v.Action.Traits().Moves {
		return v.transferAgainPath()
	}
	if v.Action.Ends() || v.Action == request.Sync || v.Source.Extension || v.OnlyRotates() {
		return paths.Resource(v.Resource)
	}
	return paths.Request(v.ID) + "/again"
}

// waitingFor says what the request waits for, which may be a worker.
func (v Detail) waitingFor() string {
	if v.NoWorker && v.Next() == request.Follow {
		return "The Sutler server that is applying this change has stopped answering. " +
			"The change may still be in progress, so Sutler waits for that server to come back."
	}
	if v.NoWorker {
		return "The part of Sutler that works on " + v.Resource.Environment + " (its worker) is not running. " +
			"The request continues by itself once an admin starts it."
	}
	if v.Queued() {
		return "Sutler is busy with other requests. It will work out what this one would change as soon as it can."
	}
	if v.Phase() == request.Planning && v.Unresolved() && v.Delay() == (request.Delay{}) {
		return "It takes an output of another resource. Sutler makes its plan as soon as that value is known."
	}
	return v.Wording().WaitingFor()
}

// stopReason is the event in which a person has stopped or closed the request and said why, or nil.
func (v Detail) stopReason() *request.Event {
	if v.Closed == nil && !v.HeldFor(request.HoldChangesRequested) && !v.HeldFor(request.HoldRejected) {
		return nil
	}
	for _, event := range slices.Backward(v.Events) {
		if event.Kind == request.EventCommented {
			continue
		}
		if event.By.ID == "" || event.Note == "" {
			break
		}
		return &event
	}
	return nil
}

// logsFirst reports whether the logs say more than the proposal does: after an error, and from an apply until the close.
func (v Detail) logsFirst() bool {
	return len(v.Diagnostics) > 0 || v.Current.Apply != nil && v.Closed == nil
}

// progress turns the request's milestones into steps. The first one that is not reached has the request's own tone.
func progress(r request.Request) (steps []ui.Step) {
	found := false
	for _, milestone := range r.Wording().Progress() {
		step := ui.Step{Label: strings.ToUpper(milestone.Name[:1]) + milestone.Name[1:], State: "not yet", Tone: ui.Plain}
		if milestone.Reached {
			step.State, step.Tone = "yes", ui.Good
		} else if !found {
			step.Tone, step.Current = widgets.RequestStatus(r).Tone, true
			found = true
		}
		steps = append(steps, step)
	}
	return steps
}
