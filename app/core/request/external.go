package request

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Applier is how something other than Sutler plans and applies a root.
type Applier struct {
	// MergeFirst is true where it applies main after the merge, and false where it applies the merge request.
	MergeFirst bool `json:"merge_first,omitempty"`
	// Gate is true where its pipeline is said to call `sutler gate`.
	Gate bool `json:"gate,omitempty"`
	// PlanStatus and ApplyStatus name the commit statuses that Account sets for this root. Each may be "".
	Account     string `json:"account,omitempty"`
	PlanStatus  string `json:"plan_status,omitempty"`
	ApplyStatus string `json:"apply_status,omitempty"`
	// Deadline is how long it may be silent.
	Deadline time.Duration `json:"deadline"`
}

// TheApplier stands as the actor of what the applier has reported, or has been seen to do.
var TheApplier = Person{ID: "applier", Name: "The applier"}

// NoneOfOurs starts the answer about a commit that was written by hand. The CLI looks for it.
const NoneOfOurs = "No request has commit"

// WholeCommit reports whether text is a commit's whole ID.
func WholeCommit(text string) bool {
	return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// External is what is known of a revision that an Applier plans and applies.
type External struct {
	Applier
	// Inputs is as in a Resource, for the root that was planned.
	Inputs string `json:"inputs,omitempty"`
	// Reports is true once it has reported a plan. From then on a status does not stand in for one.
	Reports bool `json:"reports,omitempty"`
	// Invited is when the revision, with every consent and the lane, was left to the applier.
	Invited time.Time `json:"invited,omitzero"`
	// Gated is true where the apply has passed the gate.
	Gated bool `json:"gated,omitempty"`
	// Refused is true once its apply status has failed before the invitation. That status stays, and says nothing of what comes after.
	Refused bool `json:"refused,omitempty"`
	// Stray is the last commit that it has applied and should not have.
	Stray string `json:"stray,omitempty"`
	// Obstacle is a sentence on why the applier may be getting nowhere.
	Obstacle string `json:"obstacle,omitempty"`
	// Alerted is the start of the wait that people were last told of.
	Alerted time.Time `json:"alerted,omitzero"`
	// Outputs are kept back until the request is done.
	Outputs *Outputs `json:"outputs,omitempty"`
}

// Outputs are those of one entry, as the applier reported them for a commit.
type Outputs struct {
	Commit   string   `json:"commit"`
	Outputs  []Output `json:"outputs"`
	Withheld []string `json:"withheld,omitempty"`
}

// Enforced reports whether the gate stands, or stood, between the approval and the apply.
func (rev Revision) Enforced() bool {
	return rev.External == nil || rev.External.Gated || rev.External.Gate && rev.Apply == nil
}

// Entrust says who applies the revision: a, or Sutler if that is nil. A plan does not outlast a change of hands.
func (r *Request) Entrust(a *Applier) {
	switch rev := &r.Current; {
	case a != nil && rev.External != nil:
		rev.External.Applier = *a
		return
	case a != nil:
		rev.External = &External{Applier: *a}
	default:
		rev.External = nil
	}
	if r.HeldFor(HoldPolicy) || r.HeldFor(HoldApplier) {
		r.Current.Hold = nil
	}
	r.Current.Plan = nil
	r.voidApprovals()
}

// EntrustedTo reports whether Entrust would change nothing.
func (r *Request) EntrustedTo(a *Applier) bool {
	x := r.Current.External
	return x == nil && a == nil || x != nil && a != nil && x.Applier == *a
}

// nextExternal is nextWork for an open revision that is not stopped.
func (r *Request) nextExternal() Step {
	switch rev := r.Current; {
	case rev.Apply != nil && rev.Apply.Result == Running:
		return Wait
	case rev.Apply != nil && r.OpenMR() != nil:
		return MergeApplied
	case rev.Apply != nil:
		return Publish
	case !r.proposed():
		return Propose
	case !r.MayLand() || r.Invited():
		return Wait
	case !r.Lane:
		return TakeLane
	}
	return Land
}

// Invited reports that the applier may apply the revision now, and has not begun to.
func (r *Request) Invited() bool {
	x := r.Current.External
	return x != nil && r.Lane && !x.Invited.IsZero() && r.Current.Apply == nil
}

// Invite leaves the revision to the applier. Until its apply begins, people can still call it back.
func (r *Request) Invite(now time.Time) {
	if r.Next() != Land || r.heedLeaseEnd(now) {
		return
	}
	r.Current.External.Invited, r.Current.Cleared = now, false
	r.clearRefusal()
	r.note(Act{At: now}, EventInvited, "left the approved plan to the applier", "")
}

// Uninvite has Sutler look at the root again before the applier may. The revision keeps its lane.
func (r *Request) Uninvite() { r.Current.External.Invited = time.Time{} }

// Knows reports whether the commit has ever been one of the request's.
func (r *Request) Knows(commit string) bool {
	return slices.ContainsFunc(r.Branches, func(b Branch) bool {
		return slices.Contains(b.Commits, commit) || b.Merge != nil && b.Merge.Commit == commit
	}) ||
		r.Current.Apply != nil && r.Current.Apply.Commit == commit
}

// AwaitsApplier reports that only the applier can move the request.
func (r *Request) AwaitsApplier() bool {
	return r.Current.External != nil && (r.Phase() == Planning && r.proposed() || r.Phase() == Approved && r.Invited() ||
		r.Phase() == Applying && r.Current.Apply != nil && r.Current.Apply.Result == Running)
}

// Unmerged reports that the revision is applied, and its merge request is still open.
func (r *Request) Unmerged() bool { return r.nextWork() == MergeApplied }

// ApplierPlanned takes a plan that the applier has made. One that is no different from the last leaves the approvals standing.
func (r *Request) ApplierPlanned(p Plan, inputs string) {
	rev := &r.Current
	rev.External.Inputs, rev.External.Obstacle, rev.External.Reports = inputs, "", rev.External.Reports || !p.Unread
	if r.HeldFor(HoldApplier) || r.HeldFor(HoldEmptyPlan) || r.HeldFor(HoldPolicy) && rev.Plan.Seal != p.Seal {
		rev.Hold, rev.Plan = nil, nil
	}
	if rev.Hold != nil || rev.Plan != nil && rev.Plan.covers(p) {
		return
	}
	if len(rev.Approvals) > 0 {
		rev.Outdated = rev.Plan
		r.News = append(r.News, Event{Act: Act{At: p.At}, Kind: EventOutdated, Revision: rev.Number,
			Text: "found that the applier's new plan is not the approved one", Note: "What differs: " + rev.Plan.Seal.Differences(p.Seal) + "."})
	}
	r.voidApprovals()
	r.Planned(p)
}

// PlanOutdated drops a plan whose root has changed on main.
func (r *Request) PlanOutdated(now time.Time) {
	r.Current.Outdated, r.Current.Plan = r.Current.Plan, nil
	r.voidApprovals()
	r.note(Act{At: now}, EventOutdated, "found that the root has changed on main, so the applier has to plan again", "")
}

// ApplierBegan records an apply of the invited revision. gated says that the gate has let it through.
func (r *Request) ApplierBegan(a Apply, gated bool, by Act) {
	x, text := r.Current.External, "began to apply, without the gate"
	if x.Gated, x.Obstacle = gated, ""; gated {
		text = "passed the gate with plan " + r.Seal().Short()
	}
	a.Result, a.Started = Running, by.At
	r.Current.Apply, r.Current.Cleared = &a, true
	r.note(by, EventApplying, text, "")
}

// ApplierEnded records proof of how an apply of the revision ended. A success also ends an earlier failure, or a silence. A failure before the
// apply is known to have begun is only noted where the applier may have been turned away.
func (r *Request) ApplierEnded(a Apply, succeeded bool, detail string, by Act) {
	rev := &r.Current
	switch {
	case rev.Apply != nil && (rev.Apply.Result == Succeeded || rev.Apply.Result == Errored && !succeeded):
		return
	case rev.Apply == nil && !succeeded && (rev.External.Gate || !r.Invited()):
		rev.External.Obstacle = "Its last attempt ended before anything is known to have been applied. " + detail
		return
	case rev.Apply == nil && !r.Invited():
		a.Result, a.Started = Succeeded, by.At
		rev.Apply = &a
		r.note(by, EventApplied, "applied it without Sutler's leave", "")
		r.HoldFor(Hold{Cause: HoldUninvited, At: by.At, Message: "The applier has applied this without every approval, or out of its turn. " +
			"The real thing may have changed, and no outputs are published."})
		return
	case rev.Apply == nil:
		r.ApplierBegan(a, false, by)
	}
	if rev.Apply.Result = Succeeded; succeeded {
		r.note(by, EventApplied, "applied the plan", "")
		return
	}
	rev.Apply.Result, r.Lane = Errored, false
	r.note(by, EventFailed, "could not finish the apply", detail)
}

// AppliedMeanwhile holds a revision whose merge request the applier had begun to apply, with earlier values.
func (r *Request) AppliedMeanwhile(now time.Time) {
	branch := r.Branch()
	r.Past[branch.Revision-1].Apply = &Apply{Commit: branch.Head, Started: now, Result: Unseen}
	branch.Spoiled = true
	r.HoldFor(Hold{Cause: HoldForeignCommit, At: now, Message: "The applier had begun to apply the earlier values, so Sutler does not push to that merge request."})
}

// AppliedAstray tells people of a success on a commit that the request no longer waits for.
func (r *Request) AppliedAstray(commit string, by Act) {
	if x := r.Current.External; x != nil && x.Stray != commit {
		x.Stray = commit
		r.News = append(r.News, Event{Act: by, Kind: EventAstray, Revision: r.Current.Number, Topic: TopicFailed,
			Text: fmt.Sprintf("reported an apply of commit %.8s, which this request does not wait for", commit),
			Note: "The real thing may have values that main does not. The platform team should plan the root."})
	}
}

// Brief is WaitingFor for a pipeline's log, which more people read than the request. It quotes no value and no person.
func (r *Request) Brief() string {
	if phase := r.Phase(); r.Closed != nil || phase == Held || phase == Failed || r.Current.Pause != nil {
		return "It is " + map[bool]string{true: "put off", false: strings.Replace(string(phase), "held", "on hold", 1)}[phase == Approved] + ", and its page says more."
	}
	return r.WaitingFor()
}

// NotMerged has the merge of an applied revision tried again, for as long as it takes. reason follows "because".
func (r *Request) NotMerged(reason string, now time.Time) {
	delay := Delay{Reason: reason, Attempts: 1}
	if last := r.Current.Delay; last != nil {
		delay.Attempts += last.Attempts
	}
	delay.RetryAt = now.Add(min(2*time.Second<<min(delay.Attempts-1, 8), 5*time.Minute))
	r.Current.Delay, r.Trouble = &delay, &Trouble{Step: MergeApplied, RetryAt: delay.RetryAt}
	if delay.Attempts == 1 {
		r.alert(now, "could not merge what has been applied")
	}
}

// Overdue reports that the applier has been silent for longer than it may, and nobody has been told.
func (r *Request) Overdue(now time.Time) bool {
	return r.AwaitsApplier() && now.Sub(r.awaitedSince()) > r.Current.External.Deadline && !r.Current.External.Alerted.Equal(r.awaitedSince())
}

func (r *Request) awaitedSince() time.Time {
	if r.Invited() {
		return r.Current.External.Invited
	}
	return r.WaitingSince()
}

// GiveAlert tells people of a wait that is Overdue. An apply that has gone silent counts as interrupted until there is word of it.
func (r *Request) GiveAlert(now time.Time) {
	r.Current.External.Alerted = r.awaitedSince()
	if r.Current.Apply != nil {
		r.EndApply(Unseen, "The applier has sent no result. One that still comes is taken.", now)
		return
	}
	r.alert(now, "has not heard from the applier in time")
}

func (r *Request) alert(now time.Time, text string) {
	r.News = append(r.News, Event{Act: Act{At: now}, Kind: EventOverdue, Revision: r.Current.Number, Text: text, Note: r.WaitingFor(), Topic: TopicFailed})
}

// waitingOutside is WaitingFor where that is not as for any other request, or "".
func (r *Request) waitingOutside() string {
	rev, where := r.Current, "main"
	if mr := r.OpenMR(); mr != nil {
		where = fmt.Sprintf("merge request #%d at commit %.8s", mr.Number, r.Branch().Head)
	}
	var text string
	switch {
	case r.Unmerged() && rev.Delay != nil:
		return "It is applied, but not merged: the forge will not merge, because " + rev.Delay.Reason + ". Sutler tries only the merge again, and nothing else is applied on this root meanwhile."
	case r.Unmerged():
		return "It is applied. Sutler is merging it."
	case !r.AwaitsApplier():
		return ""
	case r.Phase() == Planning:
		text = "Waiting for the applier to plan " + where + "."
	case r.Phase() == Applying:
		text = "The applier is applying it. Waiting for its result."
	default:
		text = "Waiting for the applier to apply " + where + ". If it does not start by itself, a platform engineer has to start it."
	}
	if r.OpenMR() == nil && !rev.External.MergeFirst && rev.Apply == nil {
		text += " Any merge request that leaves this root as main has it will do."
	}
	if rev.External.Alerted.Equal(r.awaitedSince()) {
		text += " That is overdue."
	}
	return strings.TrimSpace(text + " " + rev.External.Obstacle)
}
