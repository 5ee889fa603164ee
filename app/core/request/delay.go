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
	// ForForgeReview is a wait for a person on the forge. It ends without anyone acting in Sutler.
	ForForgeReview
	InMergeQueue
	// ForLinks is a wait for a resource that the request uses, or for those that use a resource which is to go.
	ForLinks
	// ForBatch is a wait for other members of the request's batch.
	ForBatch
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
		const format = "Sutler could not %s and will try again by itself (attempt %d). An admin can find the cause in the server's log."
		return Delay{AfterFailure, fmt.Sprintf(format, stepGoals[b.Step], b.Attempts)}
	}
	rev := r.Current
	switch {
	case r.Delegation().Unmerged() && rev.MergeBackoff != nil:
		return Delay{MergePutOff, "The change is applied, but the " + r.ForgeWord.String() + " cannot be merged, because " +
			rev.MergeBackoff.Reason + ". Sutler keeps trying to merge it. Other requests for the same infrastructure wait until then."}
	case r.Proposal().WaitsOnForge():
		return r.forgeWaitDelay()
	case r.nextWork() == Resolve:
		return r.linkDelay()
	case r.Delegation().AwaitsApplier():
		return Delay{ForApplier, r.Wording().applierSentence()}
	case r.Phase() == Approved && r.Review().MayLand():
		return r.landingDelay()
	case r.Phase() == Approved && r.Review().HasConsent():
		return r.partDelay()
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
	case r.Proposal().WaitsOnForge():
		return r.forgeWaitDelay()
	case rev.MergeBackoff != nil:
		return Delay{MergePutOff, "The " + r.ForgeWord.String() + " cannot be merged yet, because " + rev.MergeBackoff.Reason +
			". Sutler will try again by itself."}
	case r.Lane:
		return Delay{}
	case rev.BehindRepair:
		return Delay{BehindRepair, "It is approved, but another request for the same infrastructure has stopped halfway. " +
			"Sutler applies this one after that request is finished or reverted."}
	}
	return Delay{ForLane, "It is approved, and waits for its turn. Requests that change the same infrastructure are applied one at a time."}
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
func (r Work) LaneDenied(behindRepair bool, now time.Time) {
	r.Current.BehindRepair = behindRepair
	if r.WantsLane() {
		r.announce(laneWait(behindRepair), "put the request in the queue", now)
	}
}

// KnowsLaneDenied reports whether LaneDenied would change nothing.
func (r Work) KnowsLaneDenied(behindRepair bool) bool {
	return r.Current.BehindRepair == behindRepair && r.announced(laneWait(behindRepair))
}

// stepGoals complete "Sutler could not".
var stepGoals = map[Step]string{
	Resolve:      "look up the resources that this one is connected to",
	Propose:      "propose the change on the git server",
	MakePlan:     "work out what this would change",
	TakeLane:     "put the request in the queue to be applied",
	Land:         "merge the change and start the apply",
	Follow:       "read the progress of the apply",
	MergeApplied: "merge the applied change",
	Publish:      "publish the outputs",
	Unlock:       "unlock the Terraform state",
}
