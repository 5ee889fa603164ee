package views

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// seal is "" while there is no plan.
func (v Request) seal() string {
	if v.Current.Plan == nil {
		return ""
	}
	return v.Seal().String()
}

// Replaces reports that a page which shows seen has to be read afresh, since there is now something else to decide on.
func (v Request) Replaces(seen request.Seen) bool {
	return v.Closed == nil && v.Phase() != request.Applying && v.CheckSeen(seen) != nil
}

// doubleClick is longer than any double click takes.
const doubleClick = time.Second

// justActed reports that the reader has only just moved the request on. The second half of a double click may still come,
// and would land on whichever button the page now has in that place.
func (v Request) justActed(f Frame) bool {
	return slices.ContainsFunc(v.Events, func(e request.Event) bool {
		return e.By.ID == f.Actor.ID && e.Kind != request.EventCommented && f.Now.Sub(e.At) < doubleClick
	})
}

// effectOf says what the consent sets off, or is "" where that takes more than this one.
func (v Request) effectOf(verb string, now time.Time) string {
	rules := v.Current.Plan.Rules
	isLast := verb == "apply" || verb == "approve" && v.MissingApprovals() == 1 && !rules.ManualApply
	switch {
	case verb == "accept":
		return "It then still needs approving."
	case v.LeaseEnded(now):
		return "Its lease has ended, so this hands it back to the team for a new end."
	case !isLast || v.Current.External != nil || v.Grace(rules, now) != nil:
		return ""
	case v.Freeze != nil:
		return "It is applied once the freeze is over."
	case v.Blocked:
		return "It is applied once the other request is repaired."
	case verb == "apply":
		return ""
	case v.OpenMR() == nil:
		return "It is applied as soon as you approve."
	}
	return "It is merged and applied as soon as you approve."
}

func (v Request) rejectionHelp() string {
	if v.Source.Expiry != "" && !v.NeedsRepair() {
		return "The team then keeps what was leased for good, and sees your reason."
	}
	return "The team sees your reason."
}

func (v Request) cancellationHelp() string {
	if v.Action.Begins() {
		return "Closes the merge request and frees the name."
	}
	return "Closes the merge request. The resource stays as it is."
}

// typedComment keeps a refused request for changes too, if the page no longer has a form for one.
func (v Request) typedComment() string {
	if v.Can.RequestChanges {
		return v.Refused.typed("comment")
	}
	return v.Refused.typed("comment", "request-changes")
}
