package request

// Step is a piece of the machine's work on a request.
type Step string

// The steps.
const (
	// Wait means that only a person can move the request.
	Wait Step = "wait"
	// Resolve fills in the linked fields that have no value yet, or waits for the resources on the other side of a link.
	Resolve Step = "resolve"
	// Propose pushes the revision and opens or updates its merge request.
	Propose Step = "propose"
	// MakePlan plans the revision for review.
	MakePlan Step = "plan"
	// TakeLane asks for the root's lane.
	TakeLane Step = "take_lane"
	// Land makes the final plan, merges, and starts the apply.
	Land Step = "land"
	// Follow watches a started apply to its end.
	Follow Step = "follow"
	// MergeApplied merges what an external applier has applied.
	MergeApplied Step = "merge"
	// Publish stores the outputs and closes the request.
	Publish Step = "publish"
	// Unlock releases the lock that an interrupted apply left.
	Unlock Step = "unlock"
	// Report tells the forge where the request stands.
	Report Step = "report"
)

// Next names the step that moves r forward. It looks only at recorded facts, so the answer after
// a crash is the same as the answer before it.
func (r *Request) Next() Step {
	step := r.nextWork()
	if step == Wait && !r.Proposal().reported() {
		return Report
	}
	return step
}

func (r *Request) nextWork() Step {
	rev := r.Current
	switch {
	case r.Closed == nil && r.Work().Unlocking():
		return Unlock
	case r.Closed != nil || r.stopped() || r.Proposal().WaitsOnForge() || r.AwaitsOwners():
		return Wait
	case r.Unresolved(), rev.LinkWait != "" && r.Review().MayLand():
		return Resolve
	case rev.External != nil:
		return r.Delegation().nextExternal()
	case rev.Apply != nil && rev.Apply.Result == Running:
		return Follow
	case rev.Apply != nil:
		return Publish
	case !r.proposed():
		return Propose
	case rev.Plan == nil:
		return MakePlan
	case !r.Review().MayLand():
		return Wait
	case !r.Lane:
		return TakeLane
	default:
		return Land
	}
}

// Landing reports whether the step belongs to an approved request's way to done.
func (s Step) Landing() bool {
	return s == TakeLane || s == Land || s == Follow || s == MergeApplied || s == Publish
}

// Permission is how far Sutler has let a revision's apply go. A freeze keeps it from going further.
type Permission int

// The degrees, least first.
const (
	// NotPermitted also stands for an apply that an external applier has made without asking, which Sutler can only record.
	NotPermitted Permission = iota
	// LeftToApplier is an apply that an external applier may start now.
	LeftToApplier
	// LetStart is an apply that Sutler has started, or has let through the gate.
	LetStart
)

// Permission says how far Sutler has let the current revision's apply go.
func (r Work) Permission() Permission {
	rev := r.Current
	switch {
	case rev.Apply != nil && (rev.External == nil || rev.External.Gated):
		return LetStart
	case r.Delegation().ApplyAuthorized():
		return LeftToApplier
	}
	return NotPermitted
}
