package request

import (
	"fmt"
	"time"
)

// RunID identifies one run of the engine.
type RunID string

// Summary counts a plan's changes as the engine does: a replacement is one add and one destroy.
type Summary struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import,omitempty"`
	Forget  int `json:"forget,omitempty"`
}

func (s Summary) String() string {
	if s == (Summary{}) {
		return "no changes"
	}
	text := fmt.Sprintf("%d to add, %d to change, %d to destroy", s.Add, s.Change, s.Destroy)
	if s.Import > 0 {
		text = fmt.Sprintf("%d to import, %s", s.Import, text)
	}
	if s.Forget > 0 {
		text = fmt.Sprintf("%d to stop managing, %s", s.Forget, text)
	}
	return text
}

// Rules are what an environment demands before an apply.
type Rules struct {
	Approvals   int  `json:"approvals"`
	ManualApply bool `json:"manual_apply,omitempty"`
	// Grace is the least time from asking for a deletion to its apply.
	Grace time.Duration `json:"grace,omitempty"`
}

// Plan is the part of a plan that decisions rest on. Its changes are kept with the run.
type Plan struct {
	Run  RunID `json:"run"`
	Seal Seal  `json:"seal"`
	// Summary counts what was asked for.
	Summary Summary `json:"summary"`
	// Unrelated is nil unless the plan does more.
	Unrelated *UnrelatedChanges `json:"also,omitempty"`
	// Unread is true for a plan that an external applier has made and not reported, so that nothing is known of what it does.
	Unread bool `json:"unread,omitempty"`
	// Partial is true for an import that leaves out what the module would add to the thing.
	Partial bool `json:"partial,omitempty"`
	// Found is true where a new resource's state held objects before the request had applied anything.
	Found bool `json:"found,omitempty"`
	// NotKept names what the plan changes, of a request that is to keep a drift.
	NotKept []string `json:"not_kept,omitempty"`
	// MayRemain is true where something of the resource may exist that the state lacks, and so the plan leaves behind.
	MayRemain bool `json:"may_remain,omitempty"`
	// Policy is nil where the platform repo has none.
	Policy *Policy `json:"policy,omitempty"`
	Losses []Loss  `json:"losses,omitempty"`
	// Extras are what it applies to the resource besides the values that were asked for.
	Extras []Extra `json:"extras,omitempty"`
	// ChangesUsed names the outputs that it changes, or may change, and that other resources use.
	ChangesUsed []string `json:"changes_used,omitempty"`
	// ChangedFiles are the first of those behind ExtraCode, where they are known.
	ChangedFiles []string `json:"changed_files,omitempty"`
	// Warnings are the engine's, failed check blocks among them.
	Warnings EngineWarnings `json:"warnings,omitzero"`
	// Divergence is nil except on a final plan whose changes are not the approved ones.
	Divergence *Divergence `json:"divergence,omitempty"`
	// Advice is the kind's, for a plan that destroys something.
	Advice string `json:"advice,omitempty"`
	// Rule names the rule that approves it.
	Rule string `json:"rule,omitempty"`
	// RuleReplaces names the requirements that the rule meets. Nil stands for the reviewers' alone.
	RuleReplaces []string `json:"rule_replaces,omitempty"`
	// Demands are those of sutler.hcl at the time of the plan. The revision stores them.
	Demands Demands `json:"-"`
	// WhyNoRule says why a rule that is meant for such requests does not approve it.
	WhyNoRule string `json:"unruled,omitempty"`
	// Cost is nil without prices.
	Cost  *Cost     `json:"cost,omitempty"`
	Rules Rules     `json:"rules"`
	At    time.Time `json:"at"`
	// Posted is when, by the forge's clock, the merge request first showed this plan since approvals were last voided.
	Posted time.Time `json:"posted,omitzero"`
}

// Planned records the plan that reviewers will read, unless policy holds it or a rule approves it.
func (r Work) Planned(p Plan) {
	rev, act := &r.Current, Act{At: p.At}
	rev.Plan = &p
	r.demand(p.Demands)
	r.Proposal().reportAgain()
	// Only the last of these events moves the request, so that no reviewer is called in vain.
	r.NewEvents = append(r.NewEvents, Event{Act: act, Kind: EventPlanned, Revision: rev.Number, Text: "planned: " + p.String()})
	if rev.External != nil {
		r.NewEvents[len(r.NewEvents)-1].By = TheApplier
	}
	switch {
	case r.holdIfLeaseEnded(p.At), r.holdIfDenied(p.At):
		// It is on hold.
	case p.Rule != "" && r.Review().NeedsPerson(&p) == "":
		rev.Approvals = []Approval{{Act: act, Seal: p.Seal, Rule: p.Rule}}
		r.note(act, EventApproved, "approved plan "+r.Seal().Short()+" by the rule "+p.Rule, "")
	default:
		r.mark(&r.NewEvents[len(r.NewEvents)-1])
	}
}

// FinalPlanned compares the plan that is about to be applied with the one that was approved.
// It clears the revision to land, or frees the lane and returns it to review.
func (r Work) FinalPlanned(p Plan) {
	if r.Next() != Land && !r.Delegation().ApplyAuthorized() {
		return // It was rejected and retried while the plan ran.
	}
	if r.holdIfLeaseEnded(p.At) {
		return
	}
	rev := &r.Current
	r.demand(p.Demands)
	if approved := rev.Plan; !approved.Covers(p) {
		rev.Outdated, rev.Plan = approved, &p
		r.voidApprovals()
		r.Proposal().reportAgain()
		if !r.holdIfDenied(p.At) {
			r.returnPlan(approved.Seal, p.Seal, p.Divergence, p.At)
		}
		return
	}
	doubt := rev.approvalsLapse(p)
	rev.Plan.Rules, rev.Plan.Policy, rev.Plan.WhyNoRule = p.Rules, p.Policy, p.WhyNoRule
	rev.Plan.Warnings, rev.Plan.RuleReplaces = p.Warnings, p.RuleReplaces
	if r.holdIfDenied(p.At) {
		return
	}
	if doubt != "" {
		rev.Plan.Losses, rev.Plan.MayRemain, rev.Plan.ChangesUsed = p.Losses, p.MayRemain, p.ChangesUsed
		r.voidApprovals()
		r.Proposal().reportAgain()
		r.note(Act{At: p.At}, EventOutdated, "sent the request back to review", doubt)
		return
	}
	r.setCleared(r.Review().MayLand())
	if !rev.Cleared {
		r.Review().reopenIfShort()
		r.leaveLane()
		r.note(Act{At: p.At}, EventOutdated, "found that the environment's approval rules have become stricter", "")
	}
}

// approvalsLapse says why the approvals do not hold for a final plan with the same seal, or is "".
func (rev Revision) approvalsLapse(final Plan) string {
	switch {
	case final.Policy.warnsOfMore(rev.Plan.Policy):
		return "The policy check has a new warning that no reviewer has seen."
	case final.Warnings.FailMoreThan(rev.Plan.Warnings):
		return "One of the module's checks has started to fail, and no reviewer has seen that."
	case final.LosesData() && !rev.Plan.LosesData():
		return "The platform team now marks this change as one that loses data."
	case len(final.ChangesUsed) > 0 && len(rev.Plan.ChangesUsed) == 0:
		return "Another resource has begun to use an output that this plan changes, and no reviewer has seen that."
	case final.MayRemain && !rev.Plan.MayRemain:
		return "Part of the resource may remain after this change, and no reviewer has seen that warning."
	case rev.ApprovedByRule() && final.Rule != rev.Approvals[0].Rule:
		return "The rule that approved it automatically no longer applies."
	}
	return ""
}

func (r *Request) voidApprovals() {
	rev := &r.Current
	rev.Approvals, rev.Accepted, rev.ApplyPressed, rev.MergeBackoff, rev.Pause = nil, nil, nil, nil, nil
	rev.Announced, rev.LinkWait = nil, ""
	if rev.Plan != nil {
		rev.Plan.Posted = time.Time{} // Or the voided reviews on the forge would count again.
	}
	r.leaveLane()
}

// leaveLane frees the lane. The next landing starts with a new final plan.
func (r *Request) leaveLane() {
	r.Current.Cleared, r.Lane = false, false
	r.Current.ForgeWait = nil
	if x := r.Current.External; x != nil {
		x.AuthorizedAt = time.Time{}
	}
}
