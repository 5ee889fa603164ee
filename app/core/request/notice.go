package request

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Notice is an event that people are told of, as things stood then. It holds none of the request's values.
// An event has one notice for all its readers, so someone who has several roles is told once.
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
	// Batch is set for a notice about a whole batch. Request is then one of its members, and Title and Plan are the batch's.
	Batch BatchID `json:"batch,omitempty"`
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
	// Next says whose turn it is and what they can do, or is "". It quotes nobody, so it needs no escaping.
	Next string `json:"next,omitempty"`
	// Recipients are the user IDs and the roles of those whom it is for, besides the reviewers or the team that its topic may call on.
	// Excluded are left out in either case. With RoleReviewers among them, the topic does not call on the reviewers.
	Recipients []string `json:"told,omitempty"`
	Excluded   []string `json:"spared,omitempty"`
	// Requirements is nil unless the request needs more than the platform reviewers.
	Requirements []Standing `json:"requirements,omitempty"`
	// Audience is the request's.
	Audience []string `json:"audience,omitempty"`
}

// Notice describes what a check has found of the resource. words are Sutler's.
func (id ResourceID) Notice(topic Topic, words string, at time.Time) Notice {
	return Notice{Topic: topic, At: at, Resource: id, Title: strings.TrimSpace(id.Title("")), Words: words}
}

// Notice describes an event with a topic that has just happened to r.
func (r Wording) Notice(e Event) Notice {
	n := Notice{
		Topic: e.Topic, At: e.At, Request: r.ID, Revision: e.Revision, Resource: r.Resource, Title: r.Title(), Phase: r.Phase(),
		By: e.By, Words: e.Note, Recipients: append(r.Authors(), r.Thread.Retriers...), Excluded: []string{e.By.ID},
		Deletes: r.Action == Delete, Forgets: r.Action == Forget, Audience: r.Audience, Requirements: r.Review().standings(),
	}
	if plan := r.Current.Plan; plan != nil && !plan.Unread {
		n.Plan = new(plan.Summary)
	}
	switch e.Topic {
	case TopicDone:
		n.Heading = r.CautiousHeadline()
		if r.Transfers() {
			n.Heading, n.Recipients = "Transferred", append(n.Recipients, RoleMembers(r.Move.To.Team), RoleMembers(r.Resource.Team))
		}
	case TopicReview:
		r.describeReview(&n, e)
		r.callApprovers(&n, e)
	case TopicApproved:
		n.Recipients, n.Next = r.Authors(), r.approvedOnce()
	case TopicApply:
		n.By, n.Words, n.Recipients = r.Asked.By, r.Reason, r.Authors()
		n.Next = "It has all its approvals. Waiting for a platform reviewer to press Apply."
	case TopicDelayed:
		r.describeDelay(&n, e)
	case TopicAmended:
		n.Recipients, n.Next = r.Authors(), "Sutler makes a new plan, which then has to be approved."
		if e.Kind == EventReverting {
			n.Heading = "Revert requested"
		}
	case TopicRetried:
		n.Recipients = r.Authors()
	case TopicComment:
		n.Recipients = append(n.Recipients, r.Thread.Writers...)
	case TopicChanges, TopicRejected, TopicUnlocked:
		if r.stopped() {
			n.Next = r.waysOut()
		}
	case TopicFailed:
		r.describeFailure(&n, e)
	}
	r.callTeamOfServiceAccount(&n)
	r.callTeamLosingAccess(&n, e)
	if e.Kind == EventReminded {
		n.Heading, n.Again, n.Next = "Reminder: "+strings.ToLower(topicHeadlines[e.Topic]), false, r.WaitingFor()
	}
	return n
}

func (r Wording) approvedOnce() string {
	if r.Review().HasRequirements() {
		return "It has one more approval. " + r.waitingForReviewers()
	}
	return "A reviewer has approved it. " + r.waitingForReviewers()
}

// callApprovers has the notice go to those whose turn it is, and to no other approver.
func (r Wording) callApprovers(n *Notice, e Event) {
	if !r.Review().HasRequirements() || r.Phase() != InReview {
		return
	}
	called := r.Review().Called()
	if e.Kind == EventReminded {
		called = r.Review().couldHelp()
	}
	if !slices.Contains(called, RoleReviewers) {
		n.Excluded = append(n.Excluded, RoleReviewers)
	}
	n.Recipients = append(n.Recipients, slices.DeleteFunc(called, func(role string) bool { return role == RoleReviewers })...)
	n.Excluded = append(n.Excluded, r.Review().Approvers()...)
	n.Next = cmp.Or(n.Next, r.waitingForReviewers())
}

// describeReview calls on the reviewers. The authors know that what they send goes to review, and are told only when
// someone else, or Sutler, has sent it there.
func (r Wording) describeReview(n *Notice, e Event) {
	n.By, n.Words, n.Recipients = r.Asked.By, r.Reason, nil
	if said := r.Thread.Handover; said != nil {
		n.By, n.Words = said.By, said.Words
	}
	returned := e.Kind == EventOutdated || e.Kind == EventPlanned && r.Current.Outdated != nil
	n.Again = r.Thread.Handover != nil || returned
	switch {
	case returned:
		n.Recipients, n.Next = r.Authors(), "Something has changed since it was approved. "+r.waitingForReviewers()
		if e.Kind == EventOutdated && r.Review().HasRequirements() { // It may have had no approval yet.
			n.Next = "Something has changed since it went to review. " + r.waitingForReviewers()
		}
	case e.Kind == EventApproved && e.By.ID != "": // It is the turn of those who had to wait for this approval.
		n.Recipients, n.Next, n.Again = r.Authors(), r.approvedOnce(), false
	case e.Kind == EventReminded:
		n.Excluded = slices.Concat(n.Excluded, r.Authors(), r.Review().Approvers())
	case e.Kind == EventWaived:
		n.Recipients, n.Next = r.Authors(), "The policy denial was waived. "+r.waitingForReviewers()
	default:
		n.Excluded = append(n.Excluded, r.Authors()...)
	}
}

var delayHeadings = map[DelayCause]string{
	AfterFailure:  "Delayed by an error",
	MergePutOff:   "Approved, cannot be merged yet",
	ForApplier:    "Approved, waiting for the pipeline",
	InFreeze:      "Approved, waiting for a freeze to end",
	InGracePeriod: "Approved, deletion is scheduled",
	BehindRepair:  "Approved, blocked by another request",
	ForLane:       "Approved, waiting for its turn",

	ForForgeReview: "Approved, needs a review on the git server",
}

func (r Wording) describeDelay(n *Notice, e Event) {
	cause := r.Delay().Cause
	n.Heading = delayHeadings[cause]
	if e.Kind == EventApplyAuthorized {
		n.Next = "The platform team's pipeline can apply it now. " + pipelineStart
	}
	if cause == AfterFailure || cause == ForForgeReview && r.Current.ApprovedByRule() {
		n.Recipients = append(n.Recipients, RoleAdmins)
	}
	if cause == ForForgeReview { // Those who have read the plan are the likeliest to give that review, or to know who can.
		for _, approval := range r.Current.Approvals {
			n.Recipients = append(n.Recipients, approval.By.ID)
		}
	}
}

// describeFailure also tells those who let the apply happen, and those who alone can help.
func (r Wording) describeFailure(n *Notice, e Event) {
	for _, approval := range r.Current.Approvals {
		n.Recipients = append(n.Recipients, approval.By.ID)
	}
	if pressed := r.Current.ApplyPressed; pressed != nil {
		n.Recipients = append(n.Recipients, pressed.By.ID)
	}
	if !e.Moves { // It is an alert about the pipeline or the repository, and the request stands where it stood.
		n.Recipients = append(n.Recipients, RoleAdmins)
		n.Astray = e.Kind == EventAstray
		if e.Kind == EventOutdated {
			n.Heading = "Merged, not applied"
		}
		return
	}
	if !r.stopped() {
		return
	}
	n.Next = r.waysOut()
	switch {
	case r.NeedsPlatformTeam(), r.Phase() == Interrupted:
		n.Recipients = append(n.Recipients, RoleAdmins)
	case r.DeniedByPolicy():
		n.Heading = "Denied by policy"
		n.Recipients = append(n.Recipients, RoleWaivers)
		n.Next += " If the platform team has named people who may waive a denial, one of them can also send it on to review."
	}
	if r.Phase() != Held { // A hold's own message is in Words.
		n.Next = r.WaitingFor()
	}
}

// AboutRequest reports whether the notice leads to a request's page, and not to a resource's.
func (n Notice) AboutRequest() bool { return n.Request != "" }

var failureHeadlines = map[Phase]string{
	Held: "On hold", Failed: "Apply failed", Interrupted: "Apply interrupted",
	Planning: "Plan overdue", Approved: "Apply overdue", Applying: "Applied, not merged",
}

var topicHeadlines = map[Topic]string{
	TopicReview: "Ready for review", TopicApply: "Ready to apply", TopicChanges: "Changes requested",
	TopicComment: "New comment", TopicDone: "Ready to use", TopicRejected: "Rejected", TopicCancelled: "Cancelled",
	TopicDrift: "Changed outside Sutler", TopicUnhealthy: "Not working", TopicLease: "Ends soon",
	TopicApproved: "More approvals needed", TopicDelayed: "Delayed", TopicAmended: "Edited", TopicRetried: "Retried",
	TopicUnlocked: "Unlocked", TopicOutOfSync: "Out of sync",
}

// Headline says what happened in a few words, none of them a user's.
func (n Notice) Headline() string {
	switch {
	case n.Heading != "":
		return n.Heading
	case n.Astray:
		return "Wrong commit applied"
	case n.Topic == TopicFailed:
		return failureHeadlines[n.Phase]
	case n.Again:
		return "Back in review"
	case n.Topic == TopicDone && n.Phase != Done:
		return "Reverted"
	case n.Topic == TopicDone && n.Deletes:
		return "Deleted"
	case n.Topic == TopicDone && n.Forgets:
		return "No longer managed"
	}
	return topicHeadlines[n.Topic]
}

// InAudience is Request.InAudience for the notice's request, as it was then.
func (n Notice) InAudience(roles []string) bool {
	return (&Request{Audience: n.Audience}).InAudience(roles)
}

// Reader is a user who may see a notice.
type Reader struct {
	ID string
	// Roles are those that they have, apart from RoleReviewers.
	Roles []string
	// Reviews and Owns say whether they review the resource, and are in its team.
	Reviews, Owns bool
}

// Concerns reports whether the notice is for the reader.
func (n Notice) Concerns(reader Reader) bool {
	isReader := func(name string) bool { return name == reader.ID || slices.Contains(reader.Roles, name) }
	if slices.ContainsFunc(n.Excluded, isReader) {
		return false
	}
	callsReviewers := n.Topic.ForReviewers() && !slices.Contains(n.Excluded, RoleReviewers)
	return slices.ContainsFunc(n.Recipients, isReader) || reader.Reviews && callsReviewers || reader.Owns && n.Topic.ForOwners()
}
