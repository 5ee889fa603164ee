package requestviews

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// hasOptions reports whether the card of the team's options has anything in it.
func (v Detail) hasOptions() bool {
	return v.Can.Amend || v.offersRetry() || v.Can.Revert || v.Can.Cancel
}

// offersRetry is false during a recovery, whose own card has that button.
func (v Detail) offersRetry() bool { return v.Can.Retry && !v.Rework().Recovering() }

// callsForAmendment reports that other values are the likeliest way on.
func (v Detail) callsForAmendment() bool {
	denied := v.HeldFor(request.HoldPolicy) && v.Current.Plan.Policy.Failure == ""
	blamed := slices.ContainsFunc(v.Rows, func(row valuediff.Row) bool { return row.Blamed })
	return v.HeldFor(request.HoldChangesRequested) || denied || blamed
}

// callsForRetry reports that a retry is the likeliest way on.
func (v Detail) callsForRetry() bool {
	return !v.callsForAmendment() && !v.Review().AwaitsAcceptance() && !v.Can.Import
}

func (v Detail) retryLabel() string {
	switch {
	case v.HeldFor(request.HoldChangesRequested):
		return "Send it to review again, unchanged"
	case v.Rework().RetryCreates():
		return "Create it instead"
	case v.HeldFor(request.HoldPushRejected):
		return "Try the push again"
	case v.HeldFor(request.HoldMergeRefused):
		return "Try the merge again"
	case v.HeldFor(request.HoldNoCredentials):
		return "Try again"
	}
	return "Retry with a new plan"
}

func (v Detail) cancellationHelp() string {
	if v.Action.Begins() {
		return "The request is closed, nothing is created, and the name can be used again."
	}
	return "The request is closed, and the resource stays as it is."
}

func (v Detail) revertHelp(a *access.Actor) string {
	const help = "After a review, Sutler undoes the part of this request that was already carried out."
	if v.Review().Asks(a.Roles()) {
		return help + " If you ask for this, you can no longer approve the request yourself."
	}
	return help
}
