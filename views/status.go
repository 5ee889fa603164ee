package views

import (
	"strings"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/store"
	"github.com/sutler-portal/sutler/views/ui"
)

// status is how a state looks.
type status struct {
	tone  ui.Tone
	label string
}

func phaseStatus(r request.Request) status {
	if r.Closed != nil && r.Closed.Outcome == request.Reverted {
		return status{ui.Plain, "Reverted"}
	}
	if r.Phase() == request.Approved && r.CanOrderApply() != nil {
		return status{ui.Busy, "Approved"}
	}
	return map[request.Phase]status{
		request.Planning: {ui.Busy, "Planning"}, request.InReview: {ui.Wait, "In review"},
		request.Approved: {ui.Wait, "Ready to apply"}, request.Applying: {ui.Busy, "Applying"}, request.Done: {ui.Good, "Done"},
		request.Held: {ui.Bad, "On hold"}, request.Failed: {ui.Bad, "Failed"}, request.Interrupted: {ui.Bad, "Interrupted"},
		request.Rejected: {ui.Plain, "Rejected"}, request.Cancelled: {ui.Plain, "Cancelled"},
	}[r.Phase()]
}

// progress is the request's way as a line. The first step that is not done takes the request's tone.
func progress(r request.Request) []status {
	rev, branch := r.Current, r.Branch()
	var steps []status
	reached := false
	add := func(label string, done bool) {
		tone := ui.Plain
		if done {
			tone = ui.Good
		} else if !reached {
			tone, reached = phaseStatus(r).tone, true
		}
		steps = append(steps, status{tone, label})
	}
	add("Submitted", true)
	add("Planned", rev.Plan != nil)
	add("Reviewed", r.MissingApprovals() == 0)
	if branch != nil {
		add("Merged", branch.Merge != nil)
	}
	add("Applied", rev.Apply != nil && rev.Apply.Result == request.Succeeded)
	if !rev.Reverts {
		add("Ready", r.Phase() == request.Done)
	}
	return steps
}

// effect puts a request in the requester's terms, such as "+1 bucket".
func effect(r request.Request) status {
	switch {
	case r.Current.Destroys():
		return status{ui.Bad, "−1 " + r.Resource.Kind}
	case r.Action == request.Create:
		return status{ui.Good, "+1 " + r.Resource.Kind}
	}
	return status{ui.Wait, "1 " + r.Resource.Kind + " changes"}
}

func verbTone(verb plan.Verb) ui.Tone {
	switch verb {
	case plan.Create:
		return ui.Good
	case plan.Destroy, plan.Replace:
		return ui.Bad
	}
	return ui.Wait
}

func runStatus(run store.Run) status {
	return map[request.Result]status{
		request.Running: {ui.Busy, "Running"}, request.Succeeded: {ui.Good, "Finished"},
		request.Errored: {ui.Bad, "Failed"}, request.Unseen: {ui.Plain, "Stopped"},
	}[run.Result]
}

func runTitle(run store.Run) string {
	return map[store.RunPurpose]string{
		store.PlanRun: "Plan", store.FinalPlanRun: "Final plan", store.ApplyRun: "Apply", store.OutputsRun: "Outputs",
	}[run.Purpose]
}

func lineTone(line string) ui.Tone {
	switch {
	case strings.HasPrefix(line, "Error"):
		return ui.Bad
	case strings.HasPrefix(line, "Warning"):
		return ui.Wait
	case strings.HasPrefix(line, "Plan:") || strings.Contains(line, " complete"):
		return ui.Good
	}
	return ui.Plain
}

func eventLook(kind request.EventKind) (ui.Tone, string) {
	switch kind {
	case request.EventApproved, request.EventOrdered, request.EventApplied, request.EventDone:
		return ui.Good, "check"
	case request.EventFailed, request.EventHeld, request.EventInterrupted:
		return ui.Bad, "alert"
	case request.EventOutdated:
		return ui.Wait, "alert"
	case request.EventRejected, request.EventCancelled, request.EventReverted:
		return ui.Plain, "cross"
	case request.EventProposed, request.EventMerged, request.EventMergeSeen:
		return ui.Plain, "merge"
	case request.EventPlanned:
		return ui.Plain, "file"
	case request.EventApplying, request.EventNeverBegan:
		return ui.Plain, "play"
	}
	return ui.Plain, "pencil"
}

func syncStatus(sync portal.Sync) status {
	return map[portal.Sync]status{
		portal.Synced: {ui.Good, "Matches git"}, portal.OutOfSync: {ui.Wait, "Behind git"}, portal.SyncUnknown: {ui.Plain, "Unknown"},
	}[sync]
}

func mergeStatus(state forge.State) status {
	return map[forge.State]status{forge.Open: {ui.Wait, "Open"}, forge.Merged: {ui.Good, "Merged"}, forge.Closed: {ui.Plain, "Closed"}}[state]
}

func checkStatus(state forge.CheckState) status {
	return map[forge.CheckState]status{forge.Pending: {ui.Wait, "Pending"}, forge.Passed: {ui.Good, "Passed"}, forge.Failed: {ui.Bad, "Not passed"}}[state]
}
