package request

import (
	"fmt"
	"slices"
	"strings"
)

// Phase is where a request stands. It is derived from the facts and never stored as one.
type Phase string

// The phases.
const (
	Planning    Phase = "planning"
	InReview    Phase = "in_review"
	Approved    Phase = "approved"
	Applying    Phase = "applying"
	Done        Phase = "done"
	Held        Phase = "held"
	Failed      Phase = "failed"
	Interrupted Phase = "interrupted"
	Rejected    Phase = "rejected"
	Cancelled   Phase = "cancelled"
)

// Phases lists every phase, the open ones first.
var Phases = []Phase{Planning, InReview, Approved, Applying, Held, Failed, Interrupted, Done, Rejected, Cancelled}

// OpenPhases lists those of an open request.
func OpenPhases() []Phase { return Phases[:slices.Index(Phases, Done)] }

// Phase derives the request's phase.
func (r *Request) Phase() Phase {
	rev := r.Current
	switch {
	case r.Closed != nil:
		return map[Outcome]Phase{Completed: Done, Declined: Rejected, Withdrawn: Cancelled, Reverted: Cancelled}[r.Closed.Outcome]
	case rev.Apply != nil && rev.Apply.Result == Errored:
		return Failed
	case rev.Apply != nil && rev.Apply.Result == Unseen:
		return Interrupted
	case rev.Hold != nil:
		return Held
	case rev.Cleared:
		return Applying
	case rev.Plan == nil || !r.proposed():
		return Planning
	case rev.unaccepted():
		return Held
	case r.MissingApprovals() > 0:
		return InReview
	default:
		return Approved
	}
}

// WaitingFor says in a sentence or two whose turn it is.
func (r *Request) WaitingFor() string {
	if t := r.Trouble; t != nil && t.Attempts > 0 && t.Step == r.Next() && t.Step != Report && t.Step != Wait {
		return fmt.Sprintf("Sutler could not %s and will try again by itself (attempt %d). The server's log has the cause.", t.Step.goal(), t.Attempts)
	}
	if text := r.waitingOutside(); text != "" {
		return text
	}
	switch r.Phase() {
	case Planning:
		return "Sutler is working out what this would change."
	case InReview:
		return r.waitingForReview()
	case Approved:
		return r.waitingToLand()
	case Applying:
		return "Sutler is applying the approved plan."
	case Held:
		if r.AwaitsAcceptance() {
			return "The plan also changes what was not asked for, elsewhere in its root. Waiting for a platform reviewer to accept that."
		}
		if r.RetryCreates() {
			return "There is nothing of this name to import, so a retry goes back to creating it. " + r.waysOut()
		}
		return r.Current.Hold.Message + " " + r.waysOut()
	case Failed:
		if r.Snag() == Locked {
			return Locked.Explanation() + " " + r.waysOut()
		}
		return strings.TrimSpace("The apply failed, and part of it may have happened. "+r.Snag().Explanation()) + " " + r.waysOut()
	case Interrupted:
		return "The apply was interrupted, and what it did is unknown. Have a platform engineer check first. " + r.waysOut()
	default:
		return r.ending()
	}
}

func (r *Request) waitingForReview() string {
	missing, more := r.MissingApprovals(), ""
	if len(r.Current.Approvals) > 0 {
		more = "more "
	}
	if missing == 1 {
		return "Waiting for 1 " + more + "approval from a platform reviewer."
	}
	return fmt.Sprintf("Waiting for %d %sapprovals from platform reviewers.", missing, more)
}

func (r *Request) waitingToLand() string {
	switch {
	case !r.MayLand():
		return "Waiting for a platform reviewer to press Apply."
	case r.Current.Pause != nil:
		return r.pauseSentence()
	case r.Current.Delay != nil:
		return "The forge will not merge yet, because " + r.Current.Delay.Reason + ". Sutler will try again by itself."
	case !r.Lane && r.Current.BehindRepair:
		return "Another request on the same root was merged or applied only in part. This one is applied once that is repaired."
	case !r.Lane:
		return "Waiting for its turn to be applied."
	default:
		return "Sutler is checking that the plan is still the approved one."
	}
}

func (r *Request) waysOut() string {
	ways := "amend or cancel"
	if r.NeedsRepair() {
		ways = "amend or revert"
	}
	fixed := r.Action.Ends() || r.aboutLease()
	if fixed {
		ways = strings.TrimPrefix(ways, "amend or ")
	}
	if r.HeldFor(HoldChangesRequested) {
		return "Team " + r.Resource.Team + " can " + ways + " the request, or send it back to review as it is."
	}
	if r.CanRetry() == nil {
		ways = map[bool]string{true: "retry or ", false: "retry, "}[fixed] + ways
	}
	if r.CanLetGo() == nil {
		return "Team " + r.Resource.Team + " can " + ways + " the request, or ask to stop managing the resource."
	}
	return "Team " + r.Resource.Team + " can " + ways + " the request."
}

func (s Step) goal() string {
	return map[Step]string{
		Propose: "open the merge request", MakePlan: "run the plan", TakeLane: "start the landing",
		Land: "merge and start the apply", Follow: "follow the apply", MergeApplied: "merge what has been applied", Publish: "publish the outputs", Unlock: "unlock the state",
	}[s]
}
