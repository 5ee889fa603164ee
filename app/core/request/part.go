package request

import (
	"slices"
	"time"
)

// BatchID identifies a batch: several requests that are decided on together, and land in an order. See package batch.
type BatchID string

// Part is a request's place in a batch.
type Part struct {
	Batch BatchID `json:"batch"`
	// Title is the batch's.
	Title string `json:"title"`
	// Name is unique in the batch, and Label names the part for people.
	Name  string `json:"name"`
	Label string `json:"label"`
	// After are the members that have to be finished before this one lands.
	After []ID `json:"after,omitempty"`
	// Reverts is true if the batch wants the request reverted, and not done.
	Reverts bool `json:"reverts,omitempty"`
	// Reviewers is the same for members that have the same platform reviewers, so that these are called only once.
	Reviewers string `json:"reviewers,omitempty"`
	// Wait is zero once the batch lets the request land.
	Wait PartWait `json:"wait,omitzero"`
}

// PartWait is why a batch keeps a member from landing.
type PartWait struct {
	Cause PartWaitCause `json:"cause"`
	// For is the label of the part that it waits for, or "" if it waits for all.
	For string `json:"for,omitempty"`
}

// PartWaitCause says what a member of a batch waits for. The values are a stored format.
type PartWaitCause string

// The causes.
const (
	ForOtherPlans     PartWaitCause = "plans"
	ForOtherApprovals PartWaitCause = "approvals"
	ForEarlierPart    PartWaitCause = "earlier_part"
	// ForStoppedPart is a wait for a part that goes on only if a person acts.
	ForStoppedPart PartWaitCause = "stopped_part"
	// ForEndedPart never ends, because that part was rejected or cancelled. The member is open only because it needs repair.
	ForEndedPart PartWaitCause = "ended_part"
)

// partDelay is Delay for a request that has every consent, and that its batch keeps waiting.
func (r *Request) partDelay() Delay {
	sentence := r.Part.Wait.sentence()
	if r.Part.Wait.Cause == ForEarlierPart && r.NeedsRepair() && r.Slot.Traits().SharesRoot {
		sentence += " It was merged too early, so other requests for the same infrastructure wait for it. " +
			"If that part is one of them, this request has to be reverted."
	}
	return Delay{ForBatch, sentence}
}

func (w PartWait) sentence() string {
	switch w.Cause {
	case ForEndedPart:
		return `It will not be applied, because the part "` + w.For + `" was rejected or cancelled. It is merged, so its team has to revert it.`
	case ForEarlierPart:
		return `It is approved, and waits for the part "` + w.For + `", which has to be finished first.`
	case ForStoppedPart:
		return `It is approved, but the part "` + w.For + `" has to be finished first, and that part has stopped.`
	default:
		return "It is approved, and waits until the other parts that were requested with it are approved too."
	}
}

// Membership is what a batch decides of one of its members.
type Membership struct{ *Request }

// Membership returns the batch's side of the request.
func (r *Request) Membership() Membership { return Membership{r} }

// Batch returns the ID of the request's batch, or "".
func (r Membership) Batch() BatchID {
	if r.Part == nil {
		return ""
	}
	return r.Part.Batch
}

// Join makes the request a member of a batch. It cannot land until the batch lets it.
func (r Membership) Join(part Part) {
	part.Wait = PartWait{Cause: ForOtherPlans}
	r.Part = &part
}

// Waits reports whether its batch keeps the request from landing.
func (r Membership) Waits() bool { return r.Part != nil && r.Part.Wait != PartWait{} }

// TakesWait reports whether the batch can still decide when the current revision lands.
func (r Membership) TakesWait() bool {
	return r.Closed == nil && !r.Current.Cleared && r.Current.Apply == nil && !r.Delegation().ApplyAuthorized()
}

// WaitFor keeps the request from landing. The zero PartWait lets it land.
func (r Membership) WaitFor(wait PartWait) {
	mayLand := r.Review().MayLand()
	part := *r.Part
	part.Wait = wait
	r.Part = &part
	if mayLand == r.Review().MayLand() {
		return
	}
	r.Proposal().reportAgain()
	if mayLand {
		r.Current.Pause = nil
		r.leaveLane()
	}
}

// Fulfilled reports that the request has ended in the way that its batch wants.
func (r Membership) Fulfilled() bool {
	if r.Closed == nil {
		return false
	}
	if r.Part.Reverts {
		return r.Closed.Outcome == Reverted
	}
	return r.Closed.Outcome == Completed
}

// DecidedTogether reports that the request's approvers decide on it as a member of its batch. A team that is asked to share
// a resource decides on that request alone, and before the others have their plans.
func (r Membership) DecidedTogether() bool { return r.Part != nil && !r.AwaitsOwners() }

// Stopped reports that the request is open, and goes on only if its team acts.
func (r Membership) Stopped() bool { return r.Closed == nil && r.stopped() }

// EndWith closes the request because another member has ended unfulfilled. It has to be one that can be cancelled.
func (r Membership) EndWith(other *Request, now time.Time) {
	act, label := Act{At: now}, `The part "`+other.Part.Label+`", which was requested together with this one, `
	if other.Closed.Outcome == Declined {
		r.close(act, Declined, label+"was rejected.")
		r.note(act, EventRejected, "closed the request", r.Closed.Reason)
		return
	}
	r.close(act, Withdrawn, label+"was cancelled.")
	r.note(act, EventCancelled, "cancelled the request", r.Closed.Reason)
}

// LeavesToBatch reports that people hear of the event in one notice for the whole batch, and not in one for each member.
func (r Membership) LeavesToBatch(e Event) bool {
	if !r.DecidedTogether() || r.Review().AwaitsAcceptance() || r.HeldFor(HoldRejected) {
		return false
	}
	return slices.Contains([]Topic{TopicReview, TopicApply, TopicApproved, TopicDone, TopicRejected, TopicCancelled}, e.Topic)
}

// TakeFactsOf is for the store. It replaces the request with the copy that its batch has changed, and keeps its own count of saves.
func (r Membership) TakeFactsOf(changed *Request) {
	changed.Version = r.Version
	*r.Request = *changed
}
