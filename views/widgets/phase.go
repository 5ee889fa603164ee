package widgets

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

var phaseStatuses = map[request.Phase]ui.Status{
	request.Planning:    {Tone: ui.Busy, Label: "Planning"},
	request.InReview:    {Tone: ui.Wait, Label: "In review"},
	request.Approved:    {Tone: ui.Busy, Label: "Approved"},
	request.Applying:    {Tone: ui.Busy, Label: "Applying"},
	request.Done:        {Tone: ui.Good, Label: "Done"},
	request.Held:        {Tone: ui.Bad, Label: "On hold"},
	request.Failed:      {Tone: ui.Bad, Label: "Failed"},
	request.Interrupted: {Tone: ui.Bad, Label: "Interrupted"},
	request.Rejected:    {Tone: ui.Plain, Label: "Rejected"},
	request.Cancelled:   {Tone: ui.Plain, Label: "Cancelled"},
}

// PhaseStatus is how a phase looks.
func PhaseStatus(phase request.Phase) ui.Status { return phaseStatuses[phase] }

// RequestStatus is how a request's phase looks, unless something more exact can be said of the request.
func RequestStatus(r request.Request) ui.Status {
	switch {
	case r.Wording().CautiousHeadline() != "":
		return ui.Status{Tone: ui.Wait, Label: r.Wording().CautiousHeadline()}
	case r.Closed != nil && r.Closed.Outcome == request.Reverted:
		return ui.Status{Tone: ui.Plain, Label: "Reverted"}
	case r.HeldFor(request.HoldChangesRequested):
		return ui.Status{Tone: ui.Wait, Label: "Changes requested"}
	case r.DeniedByPolicy():
		return ui.Status{Tone: ui.Bad, Label: "Denied by policy"}
	case r.Delegation().Unmerged():
		tone := ui.Busy
		if r.Current.MergeBackoff != nil {
			tone = ui.Wait
		}
		return ui.Status{Tone: tone, Label: "Applied, not merged"}
	case r.Proposal().AwaitsForgeReview():
		return ui.Status{Tone: ui.Wait, Label: "Needs a review on the git server"}
	case r.Proposal().InMergeQueue():
		return ui.Status{Tone: ui.Wait, Label: "In the " + r.ForgeWord.Queue()}
	case r.Delegation().AwaitsApplier() && r.Phase() != request.Applying:
		return ui.Status{Tone: ui.Wait, Label: "Waiting for the pipeline"}
	case r.Review().AwaitsAcceptance():
		return ui.Status{Tone: ui.Wait, Label: "On hold for a reviewer"}
	case r.Phase() == request.Approved && r.Current.Pause != nil:
		if r.Current.Pause.Freeze == "" {
			return ui.Status{Tone: ui.Wait, Label: "Deletion scheduled"}
		}
		return ui.Status{Tone: ui.Wait, Label: "Frozen"}
	case r.Delay().Cause == request.ForBatch:
		return ui.Status{Tone: ui.Wait, Label: "Waiting for other parts"}
	case r.Review().CanOrderApply() == nil:
		return ui.Status{Tone: ui.Wait, Label: "Ready to apply"}
	}
	return phaseStatuses[r.Phase()]
}

// RulesText says what an environment asks for before an apply, as in "2 approvals, then Apply".
func RulesText(rules request.Rules) string {
	if rules.ManualApply {
		return ui.Count(rules.Approvals, "approval") + ", then Apply"
	}
	return ui.Count(rules.Approvals, "approval")
}
