package requestviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

func eventLook(kind request.EventKind) ui.Look {
	switch kind {
	case request.EventAccepted, request.EventApproved, request.EventOrdered, request.EventApplied, request.EventDone:
		return ui.Look{Tone: ui.Good, Icon: "check"}
	case request.EventFailed, request.EventHeld, request.EventInterrupted, request.EventNotUnlocked:
		return ui.Look{Tone: ui.Bad, Icon: "alert"}
	case request.EventOutdated, request.EventChangesRequested:
		return ui.Look{Tone: ui.Wait, Icon: "alert"}
	case request.EventRejected, request.EventCancelled, request.EventReverted:
		return ui.Look{Tone: ui.Plain, Icon: "cross"}
	case request.EventProposed, request.EventMerged, request.EventMergeSeen:
		return ui.Look{Tone: ui.Plain, Icon: "merge"}
	case request.EventPlanned:
		return ui.Look{Tone: ui.Plain, Icon: "file"}
	case request.EventApplying, request.EventNeverBegan:
		return ui.Look{Tone: ui.Plain, Icon: "play"}
	case request.EventPaused:
		return ui.Look{Tone: ui.Wait, Icon: "clock"}
	case request.EventCommented:
		return ui.Look{Tone: ui.Plain, Icon: "comment"}
	}
	return ui.Look{Tone: ui.Plain, Icon: "pencil"}
}

// typedComment is the text of a comment that was refused. It is also the reason of a refused decision that the page no
// longer has a form for.
func (v Detail) typedComment() string {
	hasForm := map[string]bool{
		"request-changes": v.Can.RequestChanges,
		"reject":          v.Can.Reject,
		"waive":           v.Can.Waive && v.Can.StepUp == "",
		"cancel":          v.Can.Cancel,
		"revert":          v.Can.Revert,
		"forget":          v.Can.Forget,
	}
	if hasForm[v.Refused.Verb] {
		return ""
	}
	return v.Refused.Reason
}
