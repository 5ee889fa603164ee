package mergerequest

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// checks are the commit statuses of the request. There is no apply status until there is an apply: on a forge that wants
// every status to pass, a pending one would block the merge that it waits for.
func checks(j *step.Job) []forge.Check {
	r := j.Request
	checks := []forge.Check{planCheck(r), approvalCheck(r)}
	if apply := r.Current.Apply; apply != nil {
		checks = append(checks, applyChecks[apply.Result])
	}
	for i := range checks {
		checks[i].Link = j.Link()
	}
	return checks
}

// holdsBesideThePlan say nothing against the plan.
var holdsBesideThePlan = []request.HoldCause{request.HoldMergeRefused, request.HoldChangesRequested, request.HoldPushRejected}

func planCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: forge.PlanCheck, State: forge.Pending, Description: "Not planned yet"}
	switch rev := r.Current; {
	case rev.Hold != nil && !slices.Contains(holdsBesideThePlan, rev.Hold.Cause):
		check.State, check.Description = forge.Failed, "On hold; the request's page says why"
	case rev.Plan != nil && r.Proposal().BranchIsCurrent():
		check.State, check.Description = forge.Passed, planDescription(rev)
	}
	return check
}

// planDescription starts with what a passed status would otherwise hide, since a forge shows only the start of a long one.
func planDescription(rev request.Revision) string {
	text := rev.Plan.String()
	if rev.Waived() {
		text = "Policy denial waived; " + text
	}
	if rev.Plan.LosesData() {
		text = "Loses data; " + text
	}
	return text
}

// approvalCheck lets the forge merge, so it also waits for the press on Apply.
func approvalCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: forge.ApprovalCheck, State: forge.Pending, Description: "Waits for a plan"}
	given, needed := r.Review().ApprovalCount()
	if r.Current.Plan != nil {
		check.Description = fmt.Sprintf("%d of %d for plan %s", given, needed, r.Seal().Short())
	}
	if needed == 0 {
		check.Description = r.Current.Approvals[0].Approver() + " for plan " + r.Seal().Short()
	}
	switch {
	case r.Phase() == request.Rejected:
		check.State, check.Description = forge.Failed, "Rejected"
	case r.Closed != nil && r.Closed.Outcome == request.Withdrawn:
		check.State, check.Description = forge.Failed, "Cancelled"
	case r.HeldFor(request.HoldChangesRequested):
		check.State, check.Description = forge.Failed, "Changes requested"
	case !r.Proposal().BranchIsCurrent(): // The approvals are for other content than this commit has.
		check.Description = "Waits for a newer commit"
	case r.Phase() == request.InReview && r.Review().HasRequirements():
		check.Description += "; waits for " + r.Review().WhoseTurn()
	case r.Review().CanOrderApply() == nil:
		check.Description += "; waits for a reviewer to press Apply"
	case r.Delay().Cause == request.ForBatch:
		check.Description += "; waits for other parts of its bundle"
	case r.Review().MayLand() && r.Closed == nil && r.Current.Pause != nil:
		check.Description += "; waits until " + request.EndDate(r.Current.Pause.Until)
	case r.Review().MayLand() && r.Delegation().AwaitsAuthorization():
		check.Description += "; waits for its turn to be applied"
	case r.Review().MayLand():
		check.State = forge.Passed
	}
	return check
}

var applyChecks = map[request.Result]forge.Check{
	request.Running:   {Name: forge.ApplyCheck, State: forge.Pending, Description: "Running"},
	request.Succeeded: {Name: forge.ApplyCheck, State: forge.Passed, Description: "Applied"},
	request.Errored:   {Name: forge.ApplyCheck, State: forge.Failed, Description: "Failed; the request's page says why"},
	request.Unseen:    {Name: forge.ApplyCheck, State: forge.Failed, Description: "Interrupted; the outcome is unknown"},
}

// KeepApprovalPending puts the approval status back if it has gone, as it does from each new pipeline on GitLab.
func KeepApprovalPending(ctx context.Context, j *step.Job, mr forge.MR) error {
	r := j.Request
	if r.Review().MayLand() && r.Current.Pause == nil {
		return nil
	}
	check := approvalCheck(r)
	check.Link = j.Link()
	return j.Forge.Reviews().KeepCheck(ctx, mr, check)
}

// RefuseForeignCommit marks a commit that a person pushed to a request's branch. On GitLab, a commit with no status can be merged.
func RefuseForeignCommit(ctx context.Context, j *step.Job, mr forge.MR) error {
	return j.Forge.Reviews().SetChecks(ctx, mr, forge.Check{
		Name: forge.ApprovalCheck, State: forge.Failed, Description: "Sutler did not write this commit, and will not run it", Link: mr.URL,
	})
}
