package request

// Awaited says who or what a request is waiting for. It is finer than Turn, whose three values are stored and are part of the API.
// It is "" for a closed request.
type Awaited string

// What a request can wait for.
const (
	AwaitsTeam      Awaited = "team"
	AwaitsReviewers Awaited = "reviewers"
	// AwaitsPlatformTeam is a fault that only they can fix, their pipeline, or their review on the forge.
	AwaitsPlatformTeam Awaited = "platform_team"
	// AwaitsDate is the end of a freeze or of a grace period.
	AwaitsDate Awaited = "date"
	// AwaitsOtherRequest is another request on the same root, which has stopped halfway, or another member of its batch.
	AwaitsOtherRequest Awaited = "other_request"
	AwaitsSutler       Awaited = "sutler"
)

// Awaits says who or what the request is waiting for.
func (r *Request) Awaits() Awaited {
	switch turn := r.Turn(); {
	case r.Closed != nil:
		return ""
	case r.NeedsPlatformTeam():
		return AwaitsPlatformTeam
	case turn == TeamsTurn:
		return AwaitsTeam
	case turn == ReviewersTurn:
		return AwaitsReviewers
	}
	switch r.Delay().Cause {
	case InFreeze, InGracePeriod:
		return AwaitsDate
	case ForApplier, ForForgeReview:
		return AwaitsPlatformTeam
	case BehindRepair, ForBatch, ForLinks:
		return AwaitsOtherRequest
	}
	return AwaitsSutler
}

// NeedsPlatformTeam reports that the request has stopped for a cause which its team is known to be unable to fix.
func (r *Request) NeedsPlatformTeam() bool {
	switch failure := r.FailureCause(); {
	case !r.stopped() || failure == NotAllowed:
		return false
	case failure.NeedsPlatformTeam():
		return true
	case r.Phase() == Interrupted || failure == Locked:
		return r.OrphanedLock != nil
	case r.HeldFor(HoldPolicy):
		return r.policyFailed()
	case r.HeldFor(HoldMergeRefused), r.HeldFor(HoldPushRejected), r.HeldFor(HoldTeamGone):
		return true
	}
	return r.HeldFor(HoldSetup) || r.HeldFor(HoldRestored) || r.HeldFor(HoldUnauthorizedApply)
}
