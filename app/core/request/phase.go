package request

import (
	"slices"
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

var closedPhases = map[Outcome]Phase{Completed: Done, Declined: Rejected, Withdrawn: Cancelled, Reverted: Cancelled}

// Phase derives the request's phase.
func (r *Request) Phase() Phase {
	rev := r.Current
	switch {
	case r.Closed != nil:
		return closedPhases[r.Closed.Outcome]
	case rev.Apply != nil && rev.Apply.Result == Errored:
		return Failed
	case rev.Apply != nil && rev.Apply.Result == Unseen:
		return Interrupted
	case rev.Hold != nil:
		return Held
	case rev.Cleared:
		return Applying
	case r.AwaitsOwners():
		return InReview
	case rev.Plan == nil || !r.proposed():
		return Planning
	case rev.unaccepted():
		return Held
	case r.Review().MissingApprovals() > 0:
		return InReview
	default:
		return Approved
	}
}
