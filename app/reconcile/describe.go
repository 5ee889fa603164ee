package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// standings stand in for the request's own sentences, which may quote a value or a person.
var standings = map[request.Phase]string{
	request.Planning:    "**Planning.**",
	request.InReview:    "**In review.**",
	request.Approved:    "**Approved.** It has not been applied yet.",
	request.Applying:    "**Applying.**",
	request.Done:        "**Done.** It is applied, and its outputs are published.",
	request.Held:        "**On hold.** The request's page says why.",
	request.Failed:      "**The apply failed.** Part of it may have happened.",
	request.Interrupted: "**The apply was interrupted.** What it did is unknown.",
	request.Rejected:    "**Rejected.**",
	request.Cancelled:   "**Cancelled.**",
}

// describe is what the request's newest merge request says.
func (j *job) describe(ctx context.Context) (forge.Report, error) {
	rev := j.r.Current
	report := forge.Report{Standing: standings[j.r.Phase()], Checks: j.checks(&j.r)}
	if j.r.Closed != nil && j.r.Closed.Outcome == request.Reverted {
		report.Standing = "**Reverted.**"
	}
	if j.r.HeldFor(request.HoldChangesRequested) {
		report.Standing = "**Changes requested.** The request's page says which."
	}
	if j.r.AwaitsAcceptance() {
		report.Standing = "**On hold.** The plan does more than was asked for, which a reviewer has to accept on the request's page."
	}
	if j.r.Phase() == request.Done && (j.r.Action.Ends() || rev.Plan.Partial) {
		report.Standing = "**Done.** " + j.r.WaitingFor()
	}
	if headline := j.r.Unproven(); headline != "" {
		report.Standing = "**" + headline + ".**"
	}
	if j.r.Phase() == request.Approved && rev.Pause != nil {
		report.Standing = "**Approved.** It is not applied before " + request.Moment(rev.Pause.Until) + "."
	}
	switch {
	case j.r.Unmerged():
		report.Standing = "**Applied, and not merged yet.** Only the merge is tried again."
	case j.r.Invited():
		report.Standing = "**Approved.** The applier may apply it now."
	}
	if !rev.Enforced() {
		report.Notes = append(report.Notes, "**Observed, not enforced:** nothing checks that the applier runs the approved plan.")
	}
	if rev.Answer != nil && j.r.CanOrderApply() == nil {
		report.Notes = append(report.Notes, "**Not applied:** "+rev.Answer.Text)
	}
	if rev.Plan == nil {
		return report, nil
	}
	findings, err := j.Store.Findings(ctx, rev.Plan.Run)
	for _, change := range findings.Changes {
		report.Changes = append(report.Changes, forge.PlannedChange{Verb: string(change.Verb), Address: change.Address})
	}
	for _, approval := range rev.Approvals {
		report.Approvers = append(report.Approvers, approval.Approver())
	}
	report.Plan = fmt.Sprintf("%s (`%s`, made %s UTC)", rev.Plan, j.r.Seal().Short(), rev.Plan.At.UTC().Format(time.DateTime))
	if report.Policy = rev.Plan.Policy.String() + "."; rev.Waived() {
		report.Policy += " The denials are waived for this plan."
	}
	if rev.Plan.LosesData() {
		report.Notes = append(report.Notes, "**Risk:** this plan loses data.")
	}
	if caution := j.r.Caution(); caution.Title != "" {
		report.Notes = append(report.Notes, "**"+caution.Title+".** "+caution.Text)
	}
	if warnings := rev.Plan.Warnings; len(warnings) > 0 {
		report.Notes = append(report.Notes, "**The engine reports "+warnings.String()+".** The request's page has the messages.")
	}
	for _, extra := range rev.Plan.Extras {
		report.Notes = append(report.Notes, "**Not asked for:** "+extra.Sentence())
	}
	consentNotes, notesErr := j.consentNotes(ctx)
	if notesErr != nil {
		return report, notesErr
	}
	report.Notes = append(report.Notes, consentNotes...)
	if cost := rev.Plan.Cost; cost != nil {
		report.Notes = append(report.Notes, "**Cost, estimated:** "+cost.String()+".")
	}
	report.Approvals = fmt.Sprintf("%d of %d.", len(rev.Approvals), rev.Plan.Rules.Approvals)
	switch {
	case rev.ApprovedByRule():
		report.Approvals, report.Approvers = "by the rule `"+rev.Approvals[0].Rule+"`.", nil
	case j.r.TakesForgeReviews() && j.countsReviews(&j.r):
		report.Approvals += " A reviewer named in `forge_accounts` can approve here, or on the request's page."
	case j.r.CanOrderApply() == nil && j.Hosted != nil:
		report.Approvals += " A reviewer has to press Apply. One who is named in `forge_accounts` can comment `sutler apply` instead."
	case j.r.Phase() == request.InReview:
		report.Approvals += " Approve on the request's page: a review here does not count."
	}
	return report, err
}

// consentNotes tell a reviewer who reads only the merge request of the lease, and of open objections.
func (j *job) consentNotes(ctx context.Context) ([]string, error) {
	var notes []string
	if lease := j.r.Current.Lease; lease != nil {
		notes = append(notes, "**Lease:** it ends on "+request.Moment(lease.Until)+".")
	}
	held, err := j.Store.Leases(ctx, j.r.Resource)
	if err != nil {
		return nil, err
	}
	for _, sentence := range j.r.ForGood(held) {
		notes = append(notes, "**For good:** "+sentence)
	}
	if !j.r.HandedBack || j.r.Turn() != request.ReviewersTurn {
		return notes, nil
	}
	timeline, err := j.Store.Events(ctx, j.r.ID)
	if err != nil {
		return nil, err
	}
	if len(j.r.OpenObjections(timeline)) > 0 {
		notes = append(notes, "**Objection:** a reviewer has objected, and nothing has been changed since. The request's page says why.")
	}
	return notes, nil
}

func (j *job) superseded(i int) forge.Report {
	const why = "The request goes on without this merge request"
	check := forge.Check{Name: forge.ApprovalCheck, State: forge.Failed, Description: why, Link: j.link()}
	if j.r.Branches[i].Merge != nil {
		check.Name = forge.ApplyCheck
	}
	return forge.Report{Standing: "**Superseded.** " + why + ".", Checks: []forge.Check{check}}
}

// checks has no apply status until there is an apply: on a forge that wants every status to pass, a
// pending one would block the merge that it waits for.
func (j *job) checks(r *request.Request) []forge.Check {
	checks := []forge.Check{planCheck(r), approvalCheck(r)}
	if apply := r.Current.Apply; apply != nil {
		checks = append(checks, applyChecks[apply.Result])
	}
	for i := range checks {
		checks[i].Link = j.link()
	}
	return checks
}

func planCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: forge.PlanCheck, State: forge.Pending, Description: "Not planned yet"}
	switch rev := r.Current; {
	case rev.Hold != nil && rev.Hold.Cause != request.HoldMergeRefused && rev.Hold.Cause != request.HoldChangesRequested:
		check.State, check.Description = forge.Failed, "On hold; the request's page says why"
	case rev.Plan != nil:
		check.State, check.Description = forge.Passed, rev.Plan.String()
	}
	return check
}

// approvalCheck lets the forge merge, so it also waits for the press on Apply.
func approvalCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: forge.ApprovalCheck, State: forge.Pending, Description: "Waits for a plan"}
	p := r.Current.Plan
	if p != nil {
		check.Description = fmt.Sprintf("%d of %d for plan %s", len(r.Current.Approvals), p.Rules.Approvals, r.Seal().Short())
	}
	if r.Current.ApprovedByRule() {
		check.Description = r.Current.Approvals[0].Approver() + " for plan " + r.Seal().Short()
	}
	switch {
	case r.Phase() == request.Rejected:
		check.State, check.Description = forge.Failed, "Rejected"
	case r.Closed != nil && r.Closed.Outcome == request.Withdrawn:
		check.State, check.Description = forge.Failed, "Cancelled"
	case r.HeldFor(request.HoldChangesRequested):
		check.State, check.Description = forge.Failed, "Changes requested"
	case r.CanOrderApply() == nil:
		check.Description += "; waits for a reviewer to press Apply"
	case r.MayLand() && r.Closed == nil && r.Current.Pause != nil:
		check.Description += "; waits until " + request.Moment(r.Current.Pause.Until)
	case r.MayLand() && r.Current.External != nil && !r.Invited() && !r.Current.Cleared:
		check.Description += "; waits for its turn on the root"
	case r.MayLand():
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
