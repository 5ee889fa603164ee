package request

import (
	"strings"
	"time"
)

// Result is how a run ended.
type Result string

// The results of a run.
const (
	Running   Result = "running"
	Succeeded Result = "succeeded"
	Errored   Result = "errored"
	// Unseen is a run whose end nobody saw, so what it did is unknown.
	Unseen Result = "unseen"
)

// Apply is the one apply of a revision.
type Apply struct {
	Run RunID `json:"run"`
	// Commit is the commit of main that was applied; Inputs and Backend are as in Resource.
	Commit  string       `json:"commit"`
	Inputs  string       `json:"inputs"`
	Backend string       `json:"backend"`
	Started time.Time    `json:"started"`
	Result  Result       `json:"result"`
	Failure FailureCause `json:"snag,omitempty"`
	// Node is the one whose work directory it runs in.
	Node string `json:"node,omitempty"`
}

// StartApply records an apply before it is spawned. It is never spawned a second time.
func (r Work) StartApply(a Apply) {
	a.Result = Running
	r.Current.Apply = &a
	r.note(Act{At: a.Started}, EventApplying, "started the apply", "")
}

// maxFalseStarts tells a crash at an unlucky moment from a server that cannot start applies at all.
const maxFalseStarts = 3

// ApplyNeverBegan takes back StartApply. It needs proof that the engine did not run and now cannot.
func (r Work) ApplyNeverBegan(now time.Time) {
	r.Current.Apply = nil
	r.Current.FalseStarts++
	if r.Current.FalseStarts >= maxFalseStarts {
		r.HoldFor(Hold{Cause: HoldSetup, At: now,
			Message: "Sutler could not start the apply, so nothing was applied. An admin can find the cause in the server's log."})
		return
	}
	r.note(Act{At: now}, EventNeverBegan, "could not start the apply", "Nothing was applied. Sutler tries again by itself.")
}

// ApplyEnd is what an apply of Sutler's own has left.
type ApplyEnd struct {
	Result Result
	// Detail is for the timeline.
	Detail  string
	Failure FailureCause
	// MayHoldLock is true if its lock may still be on the state.
	MayHoldLock bool
}

// ApplyEnded records the end of an apply of Sutler's own: its result, the cause of a failure, and the lock that may be left.
func (r Work) ApplyEnded(end ApplyEnd, now time.Time) {
	r.Current.Apply.Failure = end.Failure
	if end.MayHoldLock {
		r.MayHaveLeftLock(now)
	}
	r.SetApplyResult(end.Result, end.Detail, now)
}

// SetApplyResult records only the result, for any applier. After a bad end the request gives up its lane but still
// needs repair, which keeps others off the root.
func (r Work) SetApplyResult(result Result, detail string, now time.Time) {
	r.Current.Apply.Result = result
	if result != Unseen && r.Current.Apply.Failure != Locked {
		r.OrphanedLock = nil // It got the lock.
	}
	switch result {
	case Succeeded:
		r.note(Act{At: now}, EventApplied, "applied the plan", detail)
	case Errored:
		r.Lane = false
		r.note(Act{At: now}, EventFailed, "could not finish the apply", detail)
	default:
		r.Lane = false
		r.note(Act{At: now}, EventInterrupted, "did not see how the apply ended", detail)
	}
}

// Published closes the request once its outputs are stored, apart from those named in withheld.
func (r Work) Published(withheld []string, now time.Time) {
	act, detail := Act{At: now}, r.Wording().Caution().String()
	if x := r.Current.External; x != nil {
		x.Outputs = nil // The resource has them.
	}
	if r.Current.Reverts {
		r.close(act, Reverted, "")
		r.note(act, EventReverted, "finished the revert", detail)
		return
	}
	r.close(act, Completed, "")
	if r.Transfers() {
		r.ResourceMoved(r.Move.To)
		r.note(act, EventDone, "gave the resource the address "+r.Move.To.String()+", and published the outputs", detail)
		return
	}
	if r.Action.Ends() {
		r.note(act, EventDone, "removed the outputs and made the name available again", detail)
		return
	}
	if len(withheld) > 0 {
		detail += " These outputs are not published, because they contain a secret: " + strings.Join(withheld, ", ") + "."
	}
	r.note(act, EventDone, "published the outputs", strings.TrimSpace(detail))
}
