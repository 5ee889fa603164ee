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
		return "The change is applied. Sutler is merging the " + r.ForgeWord.String() + "."
	}
	switch r.Phase() {
	case Planning:
		return "Sutler is working out what this would change."
	case InReview:
		return r.waitingForReviewers()
	case Approved:
		return r.waitingToLand()
	case Applying:
		return "Sutler is applying the approved plan."
	case Held:
		if r.Review().AwaitsAcceptance() {
			return r.waitingForReviewers()
		}
		if r.Rework().RetryCreates() {
			return "There is nothing with this name to import, so a retry goes back to creating it. " + r.waysOut()
		}
		return r.Current.Hold.Message + " " + r.waysOut()
	case Failed:
		if r.FailureCause() == Locked {
			return Locked.Explanation() + " " + r.waysOut()
		}
		const failed = "The apply failed. Part of the change may have been made. "
		return strings.TrimSpace(failed+r.FailureCause().Explanation()) + " " + r.waysOut()
	case Interrupted:
		return r.interruption() + " " + r.waysOut()
	default:
		return r.ending()
	}
}

func (r Wording) interruption() string {
	const what = "The apply was interrupted, so Sutler does not know how much of the change was made. "
	if r.OrphanedLock != nil {
		return what + "An admin has to check what exists, and release the lock that the apply may have left."
	}
	return what + "Ask the platform team to check what exists before you go on."
}

func (r Wording) waitingForReviewers() string {
	if r.Review().AwaitsAcceptance() {
		return "The plan also changes other infrastructure that is managed together with this resource. " +
			"Waiting for a platform reviewer to accept those changes."
	}
	if r.AwaitsOwners() {
		return r.waitingForApprovers() + " Sutler makes the plan once the use of the other team's resource is approved."
	}
	if r.Review().HasRequirements() {
		return r.waitingForApprovers()
	}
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
	if !r.Review().HasConsent() {
		return "Waiting for a platform reviewer to press Apply."
	}
	return "Sutler is checking that the plan is still the approved one."
}

// waysOut says who has to act on a request that has stopped, and what they can do.
func (r Wording) waysOut() string {
	if r.HeldFor(HoldTeamGone) {
		return "An admin can cancel the request, or retry it once the team has been put back."
	}
	var ways []string
	changesRequested := r.HeldFor(HoldChangesRequested)
	if r.Rework().CanRetry() == nil && !changesRequested && !r.NeedsPlatformTeam() {
		ways = append(ways, "retry")
	}
	if r.Rework().hasValues() {
		ways = append(ways, "edit")
	}
	if r.NeedsRepair() {
		ways = append(ways, "revert")
	} else {
		ways = append(ways, "cancel")
	}
	team, choices := r.Resource.Team, english.WordSeries(ways, "or")
	text := "Team " + team + " can " + choices + " the request"
	if r.NeedsPlatformTeam() {
		text = "It is the platform team's turn. When they are done, they or team " + team + " can retry the request. " +
			"Team " + team + " can also " + choices + " it"
	}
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
		state = "postponed"
	case Failed:
		return "Its apply has failed. The request's page says more."
	case Held:
		state = "on hold"
	}
	return "It is " + state + ". The request's page says more."
}

const pipelineStart = "If the pipeline does not start by itself, a platform engineer has to start it."

// applierSentence says what an external applier is awaited for.
func (r Wording) applierSentence() string {
	rev, where := r.Current, "the main branch"
	if mr := r.OpenMR(); mr != nil {
		where = fmt.Sprintf("%s at commit %.8s", r.ForgeWord.Numbered(mr.Number), r.Branch().Head)
	}
	var text string
	switch r.Phase() {
	case Planning:
		text = "Waiting for the platform team's pipeline to plan " + where + "."
	case Applying:
		text = "The platform team's pipeline is applying the change. Waiting for its result."
	default:
		text = "Waiting for the platform team's pipeline to apply " + where + ". " + pipelineStart
	}
	if r.OpenMR() == nil && !rev.External.MergeFirst && rev.Apply == nil {
		text += " The platform team can run it from any branch that has the same code for this infrastructure as the main branch."
	}
	if rev.External.Alerted.Equal(r.Delegation().awaitedSince()) {
		text += " This is taking longer than it should."
	}
	return strings.TrimSpace(text + " " + rev.External.WaitNote)
}
