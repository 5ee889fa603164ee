package requestviews

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
)

// showsReview reports whether there is a review to take part in, or to look back on.
func (v Detail) showsReview() bool {
	if v.Can.Reject || v.Can.Waive || v.Closed == nil && v.Review().HasRequirements() {
		return true
	}
	underWay := v.Closed == nil && v.Current.Hold == nil
	return v.Current.Plan != nil && (underWay || len(v.Current.Approvals) > 0)
}

// takesDecisions reports whether a reviewer's decision can still change anything.
func (v Detail) takesDecisions() bool { return v.Closed == nil && v.Phase() != request.Applying }

func (v Detail) approvalCount() string {
	if v.Current.Plan == nil {
		return ""
	}
	given, needed := v.Review().ApprovalCount()
	if needed == 0 {
		return "Approved by a rule"
	}
	return fmt.Sprintf("%d of %s", given, ui.Count(needed, "approval"))
}

// seal is the request's seal as a form carries it. It is "" while there is nothing to decide on.
func (v Detail) seal() string {
	if v.Seal() == (request.Seal{}) {
		return ""
	}
	return v.Seal().String()
}

// effectOf says what the consent sets off, or is "" where that takes more than this one.
func (v Detail) effectOf(verb string, f page.Frame) string {
	rules := v.Current.Plan.Rules
	lastApproval := verb == "approve" && v.Review().MissingApprovals() == 1 && !rules.ManualApply
	isLast := verb == "apply" || lastApproval
	switch {
	case verb == "accept":
		return "The request still needs approval afterwards."
	case v.LeaseEnded(f.Now):
		return "Its end date has passed, so this sends it back to the team to choose a new one."
	case v.Part != nil && isLast:
		return "It is applied in its turn, once the other parts of its bundle are approved too."
	case !isLast || !v.Current.RunsEngine() || v.Work().Grace(rules, f.Now) != nil:
		return ""
	case v.Freeze != nil:
		return "It is applied once the freeze is over."
	case v.Blocked:
		return "It is applied once the other request has been retried or reverted."
	case verb == "apply":
		return ""
	case v.OpenMR() == nil:
		return "It is applied as soon as you approve."
	}
	return "It is merged and applied as soon as you approve."
}

func (v Detail) rejectionHelp() string {
	if v.Source.Expiry != "" && !v.NeedsRepair() {
		return "If you reject this, the team keeps the leased resources permanently. The team sees your reason."
	}
	return "The team sees your reason."
}
