package request

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// Approval is one person's consent to one plan of one revision. Its Seal is the plan's.
type Approval struct {
	Act
	Seal Seal `json:"seal"`
	// Login is the forge account that it was given with, or "" if it was given in Sutler.
	Login string `json:"login,omitempty"`
	// Rule names the rule that gave it, for all the requirements that it replaces. It is "" for a person's.
	Rule string `json:"rule,omitempty"`
	// Roles are those that its giver had when Sutler last looked. One from before there were other roles has none, and is a reviewer's.
	Roles []string `json:"roles,omitempty"`
}

func (a Approval) roles() []string {
	if len(a.Roles) == 0 {
		return []string{RoleReviewers}
	}
	return a.Roles
}

// HasRole reports whether its giver has that role.
func (a Approval) HasRole(role string) bool { return slices.Contains(a.roles(), role) }

// Approver names who gave it.
func (a Approval) Approver() string {
	if a.Rule != "" {
		return "Rule " + a.Rule
	}
	return a.By.Name
}

// MissingApprovals counts the approvals that the current plan still needs.
func (r Review) MissingApprovals() int {
	if r.Current.Plan == nil {
		return 1
	}
	return missing(r.Tallies())
}

// ApprovedBy reports whether that person has approved the current plan.
func (r Review) ApprovedBy(id string) bool {
	return slices.ContainsFunc(r.Consents(), func(a Approval) bool { return a.By.ID == id })
}

// MayLand reports whether the revision has every consent that it needs, and no batch keeps it waiting.
func (r Review) MayLand() bool { return r.HasConsent() && !r.Membership().Waits() }

// HasConsent reports whether the revision has every consent that it needs.
func (r Review) HasConsent() bool {
	return r.MissingApprovals() == 0 && !r.Current.unaccepted() && (!r.Current.Plan.Rules.ManualApply || r.Current.ApplyPressed != nil)
}

// ReadySince is when the last consent came, or a pause or a delay ends. Lanes are granted in this order.
func (r Review) ReadySince() time.Time {
	rev := r.Current
	switch {
	case rev.Pause != nil:
		return rev.Pause.Until
	case rev.MergeBackoff != nil:
		return rev.MergeBackoff.RetryAt
	case rev.ApplyPressed != nil:
		return rev.ApplyPressed.At
	case len(rev.Approvals) > 0:
		return rev.Approvals[len(rev.Approvals)-1].At
	}
	return time.Time{}
}

// CanApprove says why by, who has those roles, cannot approve now, or nil.
func (r Review) CanApprove(by Person, roles []string) error {
	another := "another reviewer"
	if r.HasRequirements() {
		another = "someone else"
	}
	switch {
	case slices.Contains(r.Authors(), by.ID):
		return fault.Forbidden("%s, so %s has to approve it.", r.authorship(by), another)
	case r.Phase() == Planning:
		return fault.Conflict("The plan is not ready yet, so there is nothing to approve.")
	case r.Phase() != InReview:
		return fault.Conflict("This request is not in review. %s", r.Wording().WaitingFor())
	case r.ApprovedBy(by.ID) && r.HasRequirements():
		return fault.Conflict("You have approved this plan, and one person's approval counts only once. %s", r.Wording().WaitingFor())
	case r.ApprovedBy(by.ID):
		return fault.Conflict("You have approved this plan. It needs another reviewer too.")
	}
	return r.checkTurn(roles)
}

// checkTurn refuses an approval that would bring the request no closer to having all of them, or that has to wait for another.
func (r Review) checkTurn(roles []string) error {
	if len(roles) == 0 {
		return fault.Forbidden("This request does not ask for your approval.")
	}
	if r.AwaitsOwners() && r.ownerAmong(roles) == "" {
		return fault.Conflict("It is not your turn yet. %s", r.Wording().WaitingFor())
	}
	rev := r.Current
	if rev.Plan == nil {
		return nil
	}
	before := rev.Tallies()
	after := rev.tally(append(slices.Clip(rev.Approvals), Approval{Seal: rev.Plan.Seal, Roles: roles}))
	switch {
	case missing(after) == missing(before):
		return fault.Conflict("This request does not need your approval. %s", r.Wording().WaitingFor())
	case missingFirst(before) > 0 && missingFirst(after) == missingFirst(before):
		return fault.Conflict("It is not your turn yet. %s", r.Wording().WaitingFor())
	}
	return nil
}

// Approve records that someone with those roles accepts the plan whose seal was on their screen.
func (r Review) Approve(act Act, roles []string, c Consent) error {
	if err := r.CanApprove(act.By, roles); err != nil {
		return err
	}
	if err := r.checkConsent(c); err != nil {
		return err
	}
	if r.holdIfLeaseEnded(act.At) {
		return nil
	}
	if r.AwaitsOwners() {
		r.share(act, roles)
		return nil
	}
	r.Current.Approvals = append(r.Current.Approvals, Approval{Act: act, Seal: r.Current.Plan.Seal, Roles: roles})
	r.note(act, EventApproved, "approved plan "+r.Seal().Short()+r.countedFor(act.By.ID), "")
	return nil
}

// CanOrderApply says why Apply cannot be pressed now, or nil.
func (r Review) CanOrderApply() error {
	if r.Phase() != Approved || r.HasConsent() {
		return fault.Conflict("This request is not waiting for Apply. %s", r.Wording().WaitingFor())
	}
	return nil
}

// OrderApply records the press on Apply.
func (r Review) OrderApply(act Act, c Consent) error {
	if err := r.CanOrderApply(); err != nil {
		return err
	}
	if err := r.checkConsent(c); err != nil {
		return err
	}
	if r.holdIfLeaseEnded(act.At) {
		return nil
	}
	r.Current.ApplyPressed = &act
	r.note(act, EventOrdered, "pressed Apply", "")
	return nil
}

// Answer says why a comment on the merge request did not press Apply.
type Answer struct {
	Comment int64  `json:"comment"`
	Text    string `json:"text"`
}

// Answered has the merge request show the answer.
func (r Review) Answered(a Answer) { r.Current.Answer = &a }

// CanReject says why the request cannot be rejected now, or nil.
func (r Review) CanReject() error {
	if err := r.canRecall(); err != nil {
		return err
	}
	if r.NeedsRepair() && r.stopped() {
		return errNeedsRepair()
	}
	return nil
}

// Reject turns the request down. One that needs repair cannot end that way: only its current
// revision is turned down.
func (r Review) Reject(act Act, reason string) error {
	if err := r.CanReject(); err != nil {
		return err
	}
	if r.NeedsRepair() {
		r.HandedBack = true
		r.setHold(Hold{Cause: HoldRejected, Message: "A reviewer rejected this revision.", At: act.At})
		r.note(act, EventRejected, "rejected the revision", reason)
		return nil
	}
	r.close(act, Declined, reason)
	r.note(act, EventRejected, "rejected the request", reason)
	return nil
}

// CanCancel says why the request cannot be cancelled now, or nil.
func (r Rework) CanCancel() error {
	if err := r.canRecall(); err != nil {
		return err
	}
	if r.NeedsRepair() {
		return errNeedsRepair()
	}
	return nil
}

// Cancel withdraws the request.
func (r Rework) Cancel(act Act, reason string) error {
	if err := r.CanCancel(); err != nil {
		return err
	}
	r.close(act, Withdrawn, reason)
	r.note(act, EventCancelled, "cancelled the request", reason)
	return nil
}

// canRecall says why it is too late to amend, reject, cancel or revert the request, or nil.
func (r *Request) canRecall() error {
	switch {
	case r.Closed != nil:
		return fault.Conflict("This request is closed. %s", r.Wording().WaitingFor())
	case r.Proposal().InMergeQueue():
		return fault.Conflict("This request is in the git server's %s, and can be merged at any moment. "+
			"To stop it, the platform team has to take it out there.", r.ForgeWord.Queue())
	case r.Phase() == Applying:
		return fault.Conflict("This request is being applied. Wait for the result.")
	}
	return nil
}

func errNeedsRepair() error {
	return fault.Conflict("Part of this request has already been merged or applied, so it cannot be cancelled or rejected. " +
		"Retry it, edit it or revert it.")
}
