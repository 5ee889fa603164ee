package request

import (
	"slices"
	"time"
)

// Recheck is what sutler.hcl and the directory say now of a revision and of those who have approved it.
type Recheck struct {
	Revision int
	// Demands is nil where they are not to be changed.
	Demands *Demands
	// Terms is nil unless the revision may get no final plan, which would bring them.
	Terms *ReviewTerms
	// Roles has the roles of each approver that was looked up, by their user ID.
	Roles map[string][]string
}

// ReviewTerms are the parts of a plan that say which approvals it needs.
type ReviewTerms struct {
	Approvals    int
	RuleReplaces []string
}

func (t *ReviewTerms) differFrom(p *Plan) bool {
	return t != nil && (t.Approvals > p.Rules.Approvals || !slices.Equal(t.RuleReplaces, p.RuleReplaces))
}

// Approvers lists the user IDs of the people who have approved the current revision.
func (r Review) Approvers() []string {
	var ids []string
	for _, a := range r.Consents() {
		if a.Rule == "" {
			ids = append(ids, a.By.ID)
		}
	}
	return ids
}

// TakesRecheck reports whether approvals can still stop counting. Once an apply has begun, there is no way back.
func (r Review) TakesRecheck() bool {
	return r.Closed == nil && r.Current.Plan != nil && r.Current.Apply == nil
}

// Outdates reports whether Rechecked would change anything.
func (r Review) Outdates(c Recheck) bool {
	if !r.TakesRecheck() || c.Revision != r.Current.Number {
		return false
	}
	rolesDiffer := func(a Approval) bool {
		roles, known := c.Roles[a.By.ID]
		return known && !slices.Equal(roles, a.roles())
	}
	demandsDiffer := c.Demands != nil && !c.Demands.Equal(r.Current.Demands)
	shareLapsed := slices.ContainsFunc(r.Current.Shares, func(s Share) bool { return s.lapsed(c.Roles) })
	return demandsDiffer || shareLapsed || c.Terms.differFrom(r.Current.Plan) || slices.ContainsFunc(r.Current.Approvals, rolesDiffer)
}

// Rechecked takes the requirements and the approvers' roles as they are now. An approval is dropped if its giver has lost every
// role that the request asks for. A request that then lacks an approval goes back to review.
func (r Review) Rechecked(c Recheck, now time.Time) {
	if !r.Outdates(c) {
		return
	}
	rev := &r.Current
	before, called, demandsChanged := r.Tallies(), r.Called(), c.Terms.differFrom(rev.Plan)
	if demandsChanged {
		rev.Plan.Rules.Approvals, rev.Plan.RuleReplaces = max(c.Terms.Approvals, rev.Plan.Rules.Approvals), c.Terms.RuleReplaces
	}
	if c.Demands != nil {
		demandsChanged = demandsChanged || !slices.Equal(c.Demands.Others, rev.Demands.Others)
		r.demand(*c.Demands)
	}
	var kept []Approval
	lapsed := r.dropLapsedShares(c.Roles)
	for _, a := range rev.Approvals {
		roles, known := c.Roles[a.By.ID]
		if !known {
			kept = append(kept, a)
			continue
		}
		lostItsRole := slices.ContainsFunc(before, func(t Tally) bool { return t.counts(a) && !slices.Contains(roles, t.Role) })
		if lostItsRole {
			lapsed = append(lapsed, a.By.Name)
		}
		if len(roles) > 0 && (!lostItsRole || r.Asks(roles)) {
			a.Roles = roles
			kept = append(kept, a)
		}
	}
	rev.Approvals = kept
	r.reopenIfShort()
	otherTurn := !slices.Equal(called, r.Called())
	if len(lapsed) > 0 || demandsChanged || otherTurn {
		r.Proposal().reportAgain()
	}
	for _, name := range lapsed {
		r.note(Act{At: now}, EventOutdated, "found that an approver no longer has the role in which they approved",
			"The approval was given by "+name+". Their role has ended, or their sign-in was revoked.")
	}
	switch {
	case demandsChanged:
		r.note(Act{At: now}, EventOutdated, "found that the platform team has changed whose approval this request needs", "")
	case otherTurn && len(lapsed) == 0:
		r.note(Act{At: now}, EventOutdated, "found that an approver has a new role, so their approval now counts for another requirement", "")
	}
}

func (t Tally) counts(a Approval) bool {
	return slices.ContainsFunc(t.Given, func(given Approval) bool { return given.By.ID == a.By.ID })
}

// reopenIfShort stops the landing of a revision that has lost an approval which it needs.
func (r Review) reopenIfShort() {
	if r.MissingApprovals() == 0 {
		return
	}
	r.Current.ApplyPressed, r.Current.Pause = nil, nil
	r.Proposal().clearRefusal()
	r.leaveLane()
}

// ReminderDue reports that the people whose turn it is have left the request for longer than they should, and have not been
// reminded in this turn.
func (r Review) ReminderDue(now time.Time) bool {
	after := r.Current.Demands.RemindAfter
	return after > 0 && r.Turn() == ReviewersTurn && !r.PhaseEntry.Reminded && now.Sub(r.WaitingSince()) >= after
}

// Remind calls them again, if that is due.
func (r Review) Remind(now time.Time) {
	if !r.ReminderDue(now) {
		return
	}
	r.PhaseEntry.Reminded = true
	r.NewEvents = append(r.NewEvents, Event{
		Act: Act{At: now}, Kind: EventReminded, Revision: r.Current.Number, Topic: r.Wording().phaseTopic(),
		Text: "sent a reminder to those whose turn it is",
	})
}
