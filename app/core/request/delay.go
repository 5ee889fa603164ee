package request

import (
	"fmt"
	"time"
)

// An open request that is not moving has one of two reasons. A Hold lasts until a person acts. A Delay ends by itself.

// DelayCause says what a request is waiting for that is no person.
type DelayCause int

// The causes of a delay.
const (
	// AfterFailure is the pause before a step that has failed is tried again.
	AfterFailure DelayCause = iota + 1
	// MergePutOff is the pause before a merge that the forge has refused is tried again.
	MergePutOff
	ForApplier
	InFreeze
	InGracePeriod
	// BehindRepair is a wait for another request on the root, which was merged or applied only in part.
	BehindRepair
	ForLane
)

// Delay is why a request cannot go on just now. The zero Delay is none. It is derived from the facts, and never stored.
type Delay struct {
	Cause DelayCause
	// Sentence explains it to the request's readers.
	Sentence string
}

// Delay returns the first thing that the request is waiting for.
func (r *Request) Delay() Delay {
	if b := r.backoffOf(r.Next()); b != nil && b.Attempts > 0 && b.Step != Report && b.Step != Wait {
		const format = "Sutler could not %s and will try again by itself (attempt %d). The server's log has the cause."
		return Delay{AfterFailure, fmt.Sprintf(format, stepGoals[b.Step], b.Attempts)}
	}
	rev := r.Current
	switch {
	case r.Delegation().Unmerged() && rev.MergeBackoff != nil:
		return Delay{MergePutOff, "It is applied, but not merged: the forge will not merge, because " + rev.MergeBackoff.Reason + ". " +
			"Sutler tries only the merge again, and nothing else is applied on this root meanwhile."}
	case r.Delegation().AwaitsApplier():
		return Delay{ForApplier, r.Wording().applierSentence()}
	case r.Phase() == Approved && r.Review().MayLand():
		return r.landingDelay()
	}
	return Delay{}
}

// landingDelay is Delay for a request that has every consent.
func (r *Request) landingDelay() Delay {
	rev := r.Current
	switch {
	case rev.Pause != nil && rev.Pause.Freeze != "":
		return Delay{InFreeze, r.Wording().pauseSentence()}
	case rev.Pause != nil:
		return Delay{InGracePeriod, r.Wording().pauseSentence()}
	case rev.MergeBackoff != nil:
		return Delay{MergePutOff, "The forge will not merge yet, because " + rev.MergeBackoff.Reason + ". Sutler will try again by itself."}
	case r.Lane:
		return Delay{}
	case rev.BehindRepair:
		return Delay{BehindRepair, "Another request on the same root was merged or applied only in part. " +
			"This one is applied once that is repaired."}
	}
	return Delay{ForLane, "Waiting for its turn to be applied."}
}

// DueAt is when a worker should look at the request again, if nothing wakes it before. latest is for a delay with no known end.
func (r Work) DueAt(latest time.Time) time.Time {
	if backoff := r.backoffOf(r.Next()); backoff != nil {
		return backoff.RetryAt
	}
	if pause := r.Current.Pause; pause != nil && pause.Until.Before(latest) {
		return pause.Until
	}
	return latest
}

// WantsLane reports that only other requests keep this one from its root's lane.
func (r Work) WantsLane() bool { return r.Next() == TakeLane && r.Current.Pause == nil }

// TookLane makes this the one request that lands on its root. The store sees to it that there is no other.
func (r Work) TookLane() { r.Lane = true }

// LaneDenied records whether what keeps the request from the lane is another one that needs repair.
func (r Work) LaneDenied(behindRepair bool) { r.Current.BehindRepair = behindRepair }

// stepGoals complete "Sutler could not".
var stepGoals = map[Step]string{
	Propose:      "open the merge request",
	MakePlan:     "run the plan",
	TakeLane:     "start the landing",
	Land:         "merge and start the apply",
	Follow:       "follow the apply",
	MergeApplied: "merge what has been applied",
	Publish:      "publish the outputs",
	Unlock:       "unlock the state",
}
