package request

import "slices"

// Topic is what a notice tells. The values are a stored format, and the names in the server's config file.
type Topic string

// The topics.
const (
	TopicReview    Topic = "review"
	TopicApply     Topic = "apply"
	TopicChanges   Topic = "changes_requested"
	TopicComment   Topic = "comment"
	TopicDone      Topic = "done"
	TopicFailed    Topic = "failed"
	TopicRejected  Topic = "rejected"
	TopicCancelled Topic = "cancelled"
	TopicDrift     Topic = "drift"
	TopicUnhealthy Topic = "unhealthy"
	TopicLease     Topic = "lease"

	TopicApproved Topic = "approved"
	TopicDelayed  Topic = "delayed"
	TopicAmended  Topic = "amended"
	TopicRetried  Topic = "retried"
	TopicUnlocked Topic = "unlocked"
	// TopicToken is about a service account's token, and about no resource.
	TopicToken Topic = "token"
	// TopicOutOfSync is about a resource that uses an output which has changed.
	TopicOutOfSync Topic = "out_of_sync"
)

// DefaultTopics are those that a target gets if it lists none. Never add to them: a webhook's receiver may refuse a type that
// it does not know.
var DefaultTopics = []Topic{
	TopicReview, TopicApply, TopicChanges, TopicComment, TopicDone, TopicFailed, TopicRejected, TopicCancelled,
	TopicDrift, TopicUnhealthy, TopicLease,
}

// Topics lists every topic.
var Topics = slices.Concat(DefaultTopics, []Topic{
	TopicApproved, TopicDelayed, TopicAmended, TopicRetried, TopicUnlocked, TopicToken, TopicOutOfSync,
})

// ForOwners reports whether the topic is about no request, and is told to a whole team.
func (t Topic) ForOwners() bool {
	return t == TopicDrift || t == TopicUnhealthy || t == TopicLease || t == TopicToken || t == TopicOutOfSync
}

// ForReviewers reports whether the topic calls on whoever reviews the resource.
func (t Topic) ForReviewers() bool { return t == TopicReview || t == TopicApply }

// AsksToAct reports whether the topic asks someone to act, and so is out of date once the request has moved on.
func (t Topic) AsksToAct() bool { return t.ForReviewers() || t == TopicChanges || t == TopicFailed }

// phaseTopic is what to tell of the phase that has just begun, or "". Going by phases and not by events
// gives one notice however many events lead there, and in whichever order.
func (r Wording) phaseTopic() Topic {
	switch phase := r.Phase(); {
	case phase == InReview, r.Review().AwaitsAcceptance():
		return TopicReview
	case r.Turn() == ReviewersTurn:
		return TopicApply
	case r.HeldFor(HoldChangesRequested):
		return TopicChanges
	case phase == Rejected, r.HeldFor(HoldRejected):
		return TopicRejected
	case r.stopped():
		return TopicFailed
	case phase == Done, r.Closed != nil && r.Closed.Outcome == Reverted:
		return TopicDone
	case phase == Cancelled:
		return TopicCancelled
	}
	return ""
}

// eventTopic is what to tell of an event that has no phaseTopic, or "". The last approval has none: what follows it is told,
// whether that is a wait or the result.
func (r Wording) eventTopic(kind EventKind) Topic {
	switch {
	case kind == EventApproved && r.Phase() == InReview:
		return TopicApproved
	case kind == EventPaused:
		return TopicDelayed
	case kind == EventAmended, kind == EventReverting:
		return TopicAmended
	case kind == EventRetried:
		return TopicRetried
	case kind == EventUnlocked && r.stopped():
		return TopicUnlocked
	}
	return ""
}
