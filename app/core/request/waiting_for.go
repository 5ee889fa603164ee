package request

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// WaitingFor says in a sentence or two whose turn it is.
func (r Wording) WaitingFor() string {
	if delay := r.Delay(); delay != (Delay{}) {
		return delay.Sentence
	}
	if r.Delegation().Unmerged() {
		return "It is applied. Sutler is merging it."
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
		if r.Review().AwaitsAcceptance() {
			return "The plan also changes what was not asked for, elsewhere in its root. Waiting for a platform reviewer to accept that."
		}
		if r.Rework().RetryCreates() {
			return "There is nothing of this name to import, so a retry goes back to creating it. " + r.waysOut()
		}
		return r.Current.Hold.Message + " " + r.waysOut()
	case Failed:
		if r.FailureCause() == Locked {
			return Locked.Explanation() + " " + r.waysOut()
		}
		return strings.TrimSpace("The apply failed, and part of it may have happened. "+r.FailureCause().Explanation()) + " " + r.waysOut()
	case Interrupted:
		return "The apply was interrupted, and what it did is unknown. Have a platform engineer check first. " + r.waysOut()
	default:
		return r.ending()
	}
}

func (r Wording) waitingForReview() string {
	missing, more := r.Review().MissingApprovals(), ""
	if len(r.Current.Approvals) > 0 {
		more = "more "
	}
	if missing == 1 {
		return "Waiting for 1 " + more + "approval from a platform reviewer."
	}
	return fmt.Sprintf("Waiting for %d %sapprovals from platform reviewers.", missing, more)
}

func (r Wording) waitingToLand() string {
	if !r.Review().MayLand() {
		return "Waiting for a platform reviewer to press Apply."
	}
	return "Sutler is checking that the plan is still the approved one."
}

// waysOut says what the team can do about a request that has stopped.
func (r Wording) waysOut() string {
	var ways []string
	changesRequested := r.HeldFor(HoldChangesRequested)
	if r.Rework().CanRetry() == nil && !changesRequested {
		ways = append(ways, "retry")
	}
	if !r.Action.Ends() && !r.aboutLease() {
		ways = append(ways, "amend")
	}
	if r.NeedsRepair() {
		ways = append(ways, "revert")
	} else {
		ways = append(ways, "cancel")
	}
	text := "Team " + r.Resource.Team + " can " + english.WordSeries(ways, "or") + " the request"
	switch {
	case changesRequested:
		return text + ", or send it back to review as it is."
	case r.Rework().CanForgetInstead() == nil:
		return text + ", or ask to stop managing the resource."
	}
	return text + "."
}

// WaitingForInLog is WaitingFor for a pipeline's log, which more people read than the request. It quotes no value and no person.
func (r Wording) WaitingForInLog() string {
	phase := r.Phase()
	if r.Closed == nil && phase != Held && phase != Failed && r.Current.Pause == nil {
		return r.WaitingFor()
	}
	state := string(phase)
	switch phase {
	case Approved:
		state = "put off"
	case Held:
		state = "on hold"
	}
	return "It is " + state + ", and its page says more."
}

// applierSentence says what an external applier is awaited for.
func (r Wording) applierSentence() string {
	rev, where := r.Current, "main"
	if mr := r.OpenMR(); mr != nil {
		where = fmt.Sprintf("merge request #%d at commit %.8s", mr.Number, r.Branch().Head)
	}
	var text string
	switch r.Phase() {
	case Planning:
		text = "Waiting for the applier to plan " + where + "."
	case Applying:
		text = "The applier is applying it. Waiting for its result."
	default:
		text = "Waiting for the applier to apply " + where + ". If it does not start by itself, a platform engineer has to start it."
	}
	if r.OpenMR() == nil && !rev.External.MergeFirst && rev.Apply == nil {
		text += " Any merge request that leaves this root as main has it will do."
	}
	if rev.External.Alerted.Equal(r.Delegation().awaitedSince()) {
		text += " That is overdue."
	}
	return strings.TrimSpace(text + " " + rev.External.WaitNote)
}
