package mergerequest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// phaseHeadlines stand in for the request's own sentences, which may quote a value or a person.
var phaseHeadlines = map[request.Phase]string{
	request.Planning:    "**Planning.** Sutler is working out what this would change.",
	request.InReview:    "**In review.**",
	request.Approved:    "**Approved.** It has not been applied yet.",
	request.Applying:    "**Applying.**",
	request.Done:        "**Done.** It is applied, and its outputs are published.",
	request.Held:        "**On hold.** The request's page says why.",
	request.Failed:      "**The apply failed.** Part of the change may have been made.",
	request.Interrupted: "**The apply was interrupted.** Sutler does not know how much of the change was made.",
	request.Rejected:    "**Rejected.**",
	request.Cancelled:   "**Cancelled.**",
}

// describe is what the request's newest merge request says.
func describe(ctx context.Context, j *step.Job) (forge.Report, error) {
	r, rev := j.Request, j.Request.Current
	report := forge.Report{Status: headline(r), Checks: checks(j), Notes: targetNotes(j)}
	if rev.Enforcement() == request.Observed {
		report.Notes = append(report.Notes, "**Observed, not enforced:** nothing checks that the pipeline applies the approved plan.")
	}
	if rev.Answer != nil && r.Review().CanOrderApply() == nil {
		report.Notes = append(report.Notes, "**Not applied:** "+rev.Answer.Text)
	}
	if rev.Plan == nil {
		return report, nil
	}
	findings, err := j.Store.Findings(ctx, rev.Plan.Run)
	if err != nil {
		return report, err
	}
	for _, change := range findings.Changes {
		report.Changes = append(report.Changes, forge.PlannedChange{Verb: string(change.Verb), Address: change.Address})
	}
	report.Plan = fmt.Sprintf("%s (`%s`, made %s UTC)", rev.Plan, r.Seal().Short(), rev.Plan.At.UTC().Format(time.DateTime))
	report.Policy = rev.Plan.Policy.String() + "."
	if rev.Waived() {
		report.Policy += " The denials are waived for this plan."
	}
	consent, err := consentNotes(ctx, j)
	if err != nil {
		return report, err
	}
	report.Notes = slices.Concat(report.Notes, planNotes(r), consent)
	if cost := rev.Plan.Cost; cost != nil {
		report.Notes = append(report.Notes, "**Cost, estimated:** "+cost.String()+".")
	}
	report.Approvals, report.Approvers = describeApprovals(j)
	if r.Review().HasRequirements() {
		report.Notes = append(report.Notes, describeRequirements(r))
	}
	return report, nil
}

// describeRequirements lists each requirement on a line. Their words are Sutler's own, and names from sutler.hcl.
func describeRequirements(r *request.Request) string {
	text := "**Who has to approve:**\n"
	for _, t := range r.Review().Tallies() {
		text += fmt.Sprintf("\n- `%s`, from %s: %s", t.Name, t.Who, t.Progress())
	}
	return text
}

// headline says where the request stands.
func headline(r *request.Request) string {
	rev, phase := r.Current, r.Phase()
	switch {
	case r.Delegation().Unmerged():
		return "**Applied, and not merged yet.** Sutler keeps trying to merge it."
	case r.Proposal().AwaitsForgeReview():
		return "**Approved in Sutler.** This repository's rules also ask for a review here. After that, Sutler goes on by itself."
	case r.Proposal().InMergeQueue():
		return "**Approved, and in the " + r.ForgeWord.Queue() + ".** Sutler goes on after the merge."
	case r.Delegation().ApplyAuthorized():
		return "**Approved.** The platform team's pipeline may apply it now."
	case phase == request.Approved && rev.Pause != nil:
		return "**Approved.** It is not applied before " + request.EndDate(rev.Pause.Until) + "."
	case r.Wording().CautiousHeadline() != "":
		return "**" + r.Wording().CautiousHeadline() + ".**"
	case phase == request.Done && (r.Action.Ends() || rev.Plan.Partial):
		return "**Done.** " + r.Wording().WaitingFor()
	case r.Review().AwaitsAcceptance():
		return "**On hold.** The plan also changes other infrastructure. A reviewer has to accept those changes on the request's page."
	case r.HeldFor(request.HoldChangesRequested):
		return "**Changes requested.** The request's page says which."
	case r.Closed != nil && r.Closed.Outcome == request.Reverted:
		return "**Reverted.**"
	}
	return phaseHeadlines[phase]
}

// planNotes point out what a reviewer should not miss in the plan.
func planNotes(r *request.Request) (notes []string) {
	p := r.Current.Plan
	if p.LosesData() {
		notes = append(notes, "**Risk:** this plan loses data.")
	}
	if caution := r.Wording().Caution(); caution.Title != "" {
		notes = append(notes, "**"+caution.Title+".** "+caution.Text)
	}
	if warnings := p.Warnings; len(warnings) > 0 {
		notes = append(notes, "**The plan has "+warnings.String()+".** The request's page has the messages.")
	}
	if len(p.ChangesUsed) > 0 {
		notes = append(notes, "**In use:** this plan changes an output that other resources use. The request's page names them.")
	}
	for _, extra := range p.Extras {
		notes = append(notes, "**Not asked for:** "+extra.Sentence())
	}
	return notes
}

// describeApprovals says how many approvals the plan has, who gave them, and how to give the next.
func describeApprovals(j *step.Job) (summary string, approvers []string) {
	r, rev := j.Request, j.Request.Current
	given, needed := r.Review().ApprovalCount()
	if needed == 0 {
		return "by the rule `" + rev.Approvals[0].Rule + "`.", nil
	}
	for _, approval := range rev.Approvals {
		approvers = append(approvers, approval.Approver())
	}
	summary = fmt.Sprintf("%d of %d.", given, needed)
	switch {
	case r.Review().TakesForgeReviews() && countsReviews(j) && r.Review().HasRequirements():
		summary += " It is the turn of " + r.Review().WhoseTurn() + ". " +
			"Those who are named in `forge_accounts` can approve here, and the others on the request's page."
	case r.Review().TakesForgeReviews() && countsReviews(j):
		summary += " A reviewer named in `forge_accounts` can approve here, or on the request's page."
	case r.Review().CanOrderApply() == nil && j.Forge.Capabilities().Commands:
		summary += " A reviewer has to press Apply. One who is named in `forge_accounts` can comment `sutler apply` instead."
	case r.Phase() == request.InReview:
		summary += " Approve on the request's page: a review here does not count."
	}
	return summary, approvers
}

// consentNotes tell a reviewer who reads only the merge request of the lease, and of open objections.
func consentNotes(ctx context.Context, j *step.Job) ([]string, error) {
	var notes []string
	if lease := j.Request.Current.Lease; lease != nil {
		notes = append(notes, "**Temporary:** it is needed until "+request.EndDate(lease.Until)+".")
	}
	held, err := j.Store.Leases(ctx, j.Request.Resource)
	if err != nil {
		return nil, err
	}
	for _, sentence := range j.Request.Wording().MadePermanent(held) {
		notes = append(notes, "**Permanent:** "+sentence)
	}
	if !j.Request.HandedBack || j.Request.Turn() != request.ReviewersTurn {
		return notes, nil
	}
	timeline, err := j.Store.Events(ctx, j.Request.ID)
	if err != nil {
		return nil, err
	}
	if len(j.Request.Review().OpenObjections(timeline)) > 0 {
		notes = append(notes, "**Objection:** a reviewer has objected, and nothing has been changed since. The request's page says why.")
	}
	return notes, nil
}

func describeSuperseded(j *step.Job, i int) forge.Report {
	why := "The request no longer uses this " + j.Forge.Capabilities().Word.String()
	check := forge.Check{Name: forge.ApprovalCheck, State: forge.Failed, Description: why, Link: j.Link()}
	if j.Request.Branches[i].Merge != nil {
		check.Name = forge.ApplyCheck
	}
	return forge.Report{Status: "**Superseded.** " + why + ".", Checks: []forge.Check{check}}
}
