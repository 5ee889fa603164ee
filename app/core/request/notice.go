package request

import (
	"slices"
	"strings"
	"time"
)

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
)

// Topics lists every topic.
var Topics = []Topic{
	TopicReview, TopicApply, TopicChanges, TopicComment, TopicDone, TopicFailed, TopicRejected, TopicCancelled,
	TopicDrift, TopicUnhealthy, TopicLease,
}

// ForOwners reports whether the topic is about a resource and no request, and is told to its whole team.
func (t Topic) ForOwners() bool { return t == TopicDrift || t == TopicUnhealthy || t == TopicLease }

// Notice describes what a check has found of the resource. words are Sutler's.
func (id ResourceID) Notice(topic Topic, words string, at time.Time) Notice {
	return Notice{Topic: topic, At: at, Resource: id, Title: strings.TrimSpace(id.Title("")), Words: words}
}

// ForReviewers reports whether the topic calls on whoever reviews the resource.
func (t Topic) ForReviewers() bool { return t == TopicReview || t == TopicApply }

// AsksToAct reports whether the topic asks someone to act, and so is out of date once the request has moved on.
func (t Topic) AsksToAct() bool { return t.ForReviewers() || t == TopicChanges || t == TopicFailed }

// topic is what to tell of the phase that has just begun, or "". Going by phases and not by events
// gives one notice however many events lead there, and in whichever order.
func (r Wording) topic() Topic {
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

// Notice is an event that people are told of, as things stood then. It holds none of the request's values.
type Notice struct {
	// ID is set by the store.
	ID       string     `json:"id"`
	Topic    Topic      `json:"topic"`
	At       time.Time  `json:"at"`
	Request  ID         `json:"request"`
	Revision int        `json:"revision"`
	Resource ResourceID `json:"resource"`
	Title    string     `json:"title"`
	Phase    Phase      `json:"phase"`
	Plan     *Summary   `json:"plan,omitempty"`
	// Deletes is true for a request to delete the resource, and Forgets for one to stop managing it.
	Deletes bool `json:"deletes,omitempty"`
	Forgets bool `json:"forgets,omitempty"`
	// Astray is true for an external apply of a commit that the request does not wait for.
	Astray bool `json:"astray,omitempty"`
	// Heading is the headline, where the topic alone does not say what has happened.
	Heading string `json:"heading,omitempty"`
	// Again is true for a request that comes back to review.
	Again bool `json:"again,omitempty"`
	// Words are By's own: a reason or a comment. By is the zero Person where they are Sutler's.
	By    Person `json:"by"`
	Words string `json:"words,omitempty"`
	// Recipients are the IDs of those whom it is for, besides the reviewers that its topic may call on.
	// Excluded are left out in either case.
	Recipients []string `json:"told,omitempty"`
	Excluded   []string `json:"spared,omitempty"`
}

// Notice describes an event with a topic that has just happened to r.
func (r Wording) Notice(e Event) Notice {
	n := Notice{
		Topic: e.Topic, At: e.At, Request: r.ID, Revision: e.Revision, Resource: r.Resource, Title: r.Title(), Phase: r.Phase(),
		By: e.By, Words: e.Note, Recipients: append(r.Authors(), r.Thread.Retriers...), Excluded: []string{e.By.ID},
		Deletes: r.Action == Delete, Forgets: r.Action == Forget,
	}
	if plan := r.Current.Plan; plan != nil && !plan.Unread {
		n.Plan = new(plan.Summary)
	}
	switch e.Topic {
	case TopicDone:
		n.Heading = r.CautiousHeadline()
	case TopicReview:
		n.By, n.Words, n.Recipients, n.Excluded = r.Asked.By, r.Reason, nil, r.Authors()
		if said := r.Thread.Handover; said != nil {
			n.By, n.Words = said.By, said.Words
		}
		if e.Kind == EventAccepted {
			n.Excluded = append(n.Excluded, e.By.ID)
		}
		n.Again = r.Thread.Handover != nil || e.Kind == EventOutdated
	case TopicApply:
		n.By, n.Words, n.Recipients = r.Asked.By, r.Reason, nil
	case TopicComment:
		n.Recipients = append(n.Recipients, r.Thread.Writers...)
	case TopicFailed:
		n.Astray = e.Kind == EventAstray
		for _, approval := range r.Current.Approvals {
			n.Recipients = append(n.Recipients, approval.By.ID)
		}
		if pressed := r.Current.ApplyPressed; pressed != nil {
			n.Recipients = append(n.Recipients, pressed.By.ID)
		}
	}
	return n
}

// AboutRequest reports whether the notice leads to a request's page, and not to a resource's.
func (n Notice) AboutRequest() bool { return n.Request != "" }

// Headline says what happened in a few words, none of them a user's.
func (n Notice) Headline() string {
	switch {
	case n.Heading != "":
		return n.Heading
	case n.Astray:
		return "Applied out of turn"
	case n.Topic == TopicFailed:
		return map[Phase]string{
			Held: "On hold", Failed: "Apply failed", Interrupted: "Apply interrupted",
			Planning: "Plan overdue", Approved: "Apply overdue", Applying: "Applied, not merged",
		}[n.Phase]
	case n.Again:
		return "Back in review"
	case n.Topic == TopicDone && n.Phase != Done:
		return "Reverted"
	case n.Topic == TopicDone && n.Deletes:
		return "Deleted"
	case n.Topic == TopicDone && n.Forgets:
		return "No longer managed"
	}
	return map[Topic]string{
		TopicReview: "Ready for review", TopicApply: "Ready to apply", TopicChanges: "Changes requested",
		TopicComment: "New comment", TopicDone: "Ready to use", TopicRejected: "Rejected", TopicCancelled: "Cancelled",
		TopicDrift: "Changed outside Sutler", TopicUnhealthy: "Not working", TopicLease: "Lease ending",
	}[n.Topic]
}

// Concerns reports whether the notice is for a user. reviews and owns say whether they review its resource, and are in its team.
func (n Notice) Concerns(user string, reviews, owns bool) bool {
	if slices.Contains(n.Excluded, user) {
		return false
	}
	return slices.Contains(n.Recipients, user) || reviews && n.Topic.ForReviewers() || owns && n.Topic.ForOwners()
}
