package views

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/ui"
)

// status is how a state looks.
type status struct {
	tone  ui.Tone
	label string
}

// look is how something that is no state looks.
type look struct {
	tone ui.Tone
	icon string
}

var phaseStatuses = map[request.Phase]status{
	request.Planning: {ui.Busy, "Planning"}, request.InReview: {ui.Wait, "In review"},
	request.Approved: {ui.Busy, "Approved"}, request.Applying: {ui.Busy, "Applying"}, request.Done: {ui.Good, "Done"},
	request.Held: {ui.Bad, "On hold"}, request.Failed: {ui.Bad, "Failed"}, request.Interrupted: {ui.Bad, "Interrupted"},
	request.Rejected: {ui.Plain, "Rejected"}, request.Cancelled: {ui.Plain, "Cancelled"},
}

func phaseStatus(r request.Request) status {
	switch {
	case r.Unproven() != "":
		return status{ui.Wait, r.Unproven()}
	case r.Closed != nil && r.Closed.Outcome == request.Reverted:
		return status{ui.Plain, "Reverted"}
	case r.HeldFor(request.HoldChangesRequested):
		return status{ui.Wait, "Changes requested"}
	case r.Unmerged():
		return status{map[bool]ui.Tone{true: ui.Busy, false: ui.Wait}[r.Current.Delay == nil], "Applied, not merged"}
	case r.AwaitsApplier() && r.Phase() != request.Applying:
		return status{ui.Wait, "With the applier"}
	case r.AwaitsAcceptance():
		return status{ui.Wait, "Held for a reviewer"}
	case r.Phase() == request.Approved && r.Current.Pause != nil:
		return status{ui.Wait, map[bool]string{true: "In its grace period", false: "Frozen"}[r.Current.Pause.Freeze == ""]}
	case r.CanOrderApply() == nil:
		return status{ui.Wait, "Ready to apply"}
	}
	return phaseStatuses[r.Phase()]
}

func phaseOptions() []ui.Option {
	list := []ui.Option{{Label: "All phases"}, {Value: portal.Open, Label: "Open"}}
	for _, phase := range request.Phases {
		list = append(list, ui.Option{Value: string(phase), Label: phaseStatuses[phase].label})
	}
	return list
}

// progress gives the first milestone that is not reached the request's own tone.
func progress(r request.Request) (steps []ui.Step) {
	found := false
	for _, milestone := range r.Progress() {
		step := ui.Step{Label: strings.ToUpper(milestone.Name[:1]) + milestone.Name[1:], State: "not yet", Tone: ui.Plain}
		if milestone.Reached {
			step.State, step.Tone = "yes", ui.Good
		} else if !found {
			step.Tone, step.Current, found = phaseStatus(r).tone, true, true
		}
		steps = append(steps, step)
	}
	return steps
}

// effect puts a request in the requester's terms, such as "+1 bucket".
func effect(r request.Request) status {
	switch {
	case r.Forgets():
		return status{ui.Wait, "1 " + r.Resource.Kind + " is kept, unmanaged"}
	case r.Imports():
		return status{ui.Wait, "1 " + r.Resource.Kind + " is taken over"}
	case r.MayRemain():
		return status{ui.Wait, "It may remain"}
	case r.Current.Destroys():
		return status{ui.Bad, "−1 " + r.Resource.Kind}
	case r.ChangesNoObject():
		return status{ui.Plain, "The " + r.Resource.Kind + " stays as it is"}
	case r.Action == request.Create:
		return status{ui.Good, "+1 " + r.Resource.Kind}
	}
	return status{ui.Wait, "1 " + r.Resource.Kind + " changes"}
}

func verbLook(verb plan.Verb) look {
	return cmp.Or(map[plan.Verb]look{
		plan.Create: {ui.Good, "plus"}, plan.Update: {ui.Wait, "tilde"}, plan.Replace: {ui.Bad, "swap"}, plan.Destroy: {ui.Bad, "minus"},
	}[verb], look{ui.Wait, "arrow"})
}

func topicLook(topic request.Topic) look {
	return map[request.Topic]look{
		request.TopicReview: {ui.Wait, "clock"}, request.TopicApply: {ui.Wait, "play"}, request.TopicChanges: {ui.Wait, "pencil"},
		request.TopicComment: {ui.Plain, "comment"}, request.TopicDone: {ui.Good, "check"}, request.TopicFailed: {ui.Bad, "alert"},
		request.TopicRejected: {ui.Plain, "cross"}, request.TopicCancelled: {ui.Plain, "cross"},
		request.TopicDrift: {ui.Wait, "tilde"}, request.TopicUnhealthy: {ui.Bad, "alert"},
	}[topic]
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

// lineTones colour the engine's lines as it does on a terminal. The first that matches counts.
var lineTones = []struct {
	pattern *regexp.Regexp
	tone    ui.Tone
}{
	{regexp.MustCompile(`^Error|: (Plan to (delete|replace)|Destroying\.\.\.|Destruction complete|\w+ errored)`), ui.Bad},
	{regexp.MustCompile(`^Warning|: (Plan to update|Modifying\.\.\.|Drift detected)`), ui.Wait},
	{regexp.MustCompile(`^(Plan:|Apply complete)|: (Plan to create|\w+ complete)`), ui.Good},
	{regexp.MustCompile(`: (Creating|Provisioning|Still \w+)`), ui.Busy},
}

func lineTone(line string) ui.Tone {
	for _, rule := range lineTones {
		if rule.pattern.MatchString(line) {
			return rule.tone
		}
	}
	return ui.Plain
}

func eventLook(kind request.EventKind) look {
	switch kind {
	case request.EventAccepted, request.EventApproved, request.EventOrdered, request.EventApplied, request.EventDone:
		return look{ui.Good, "check"}
	case request.EventFailed, request.EventHeld, request.EventInterrupted, request.EventNotUnlocked:
		return look{ui.Bad, "alert"}
	case request.EventOutdated, request.EventChangesRequested:
		return look{ui.Wait, "alert"}
	case request.EventRejected, request.EventCancelled, request.EventReverted:
		return look{ui.Plain, "cross"}
	case request.EventProposed, request.EventMerged, request.EventMergeSeen:
		return look{ui.Plain, "merge"}
	case request.EventPlanned:
		return look{ui.Plain, "file"}
	case request.EventApplying, request.EventNeverBegan:
		return look{ui.Plain, "play"}
	case request.EventPaused:
		return look{ui.Wait, "clock"}
	case request.EventCommented:
		return look{ui.Plain, "comment"}
	}
	return look{ui.Plain, "pencil"}
}

// appliedOrGiven says what a resource's time stands for.
func appliedOrGiven(r request.Resource) string {
	if r.Inputs == "" {
		return "given to it"
	}
	return "applied"
}

func syncStatus(sync portal.Sync) status {
	return map[portal.Sync]status{
		portal.Synced: {ui.Good, "Matches git"}, portal.OutOfSync: {ui.Wait, "Behind git"}, portal.Drifted: {ui.Bad, "Drifted"}, portal.SyncUnknown: {ui.Plain, "Unknown"},
	}[sync]
}

func healthStatus(health portal.Health) status {
	return map[portal.Health]status{
		portal.Healthy: {ui.Good, "Working"}, portal.Unhealthy: {ui.Bad, "Not working"}, portal.HealthUnknown: {ui.Plain, "Unknown"},
	}[health]
}

func placeStatus(place request.Place) status {
	return map[request.Place]status{
		request.HoldsLane: {ui.Busy, "Holds the lane"}, request.BlocksLane: {ui.Bad, "Needs repair"}, request.WaitsForLane: {ui.Wait, "Waits"},
	}[place]
}

func mergeStatus(state forge.State) status {
	return map[forge.State]status{forge.Open: {ui.Wait, "Open"}, forge.Merged: {ui.Good, "Merged"}, forge.Closed: {ui.Plain, "Closed"}}[state]
}

func checkStatus(state forge.CheckState) status {
	return map[forge.CheckState]status{forge.Pending: {ui.Wait, "Pending"}, forge.Passed: {ui.Good, "Passed"}, forge.Failed: {ui.Bad, "Not passed"}}[state]
}
