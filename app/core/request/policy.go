package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// Policy is what the platform team's policies have made of a plan.
type Policy struct {
	Denials  []string `json:"denials,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Withheld are the words of those that may name another team's objects, for which the two lists have a stand-in.
	Withheld []string `json:"withheld,omitempty"`
	// Failure says why they gave no verdict, or is "".
	Failure string `json:"failure,omitempty"`
}

// Clean reports that nothing speaks against the plan. So it is with no policies, where p is nil.
func (p *Policy) Clean() bool {
	return p == nil || p.Failure == "" && len(p.Denials)+len(p.Warnings) == 0
}

// String quotes no message, since one may hold a value.
func (p *Policy) String() string {
	switch {
	case p == nil:
		return "there is none to check"
	case p.Failure != "":
		return "it could not be checked"
	case p.Clean():
		return "it passes"
	}
	return fmt.Sprintf("%s and %s", english.Plural(len(p.Denials), "denial", ""), english.Plural(len(p.Warnings), "warning", ""))
}

// warnsOfMore reports a warning that seen did not have.
func (p *Policy) warnsOfMore(seen *Policy) bool {
	return p != nil && !among(p.Warnings, cmp.Or(seen, &Policy{}).Warnings)
}

func among(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

// Waiver lets one seal go on to review in spite of these denials.
type Waiver struct {
	Act
	Seal    Seal     `json:"seal"`
	Denials []string `json:"denials"`
	Reason  string   `json:"reason"`
}

// Waived reports whether the plan has denials, and a waiver for each of them.
func (rev Revision) Waived() bool {
	p, w := rev.Plan, rev.Waiver
	return p != nil && p.Policy != nil && len(p.Policy.Denials) > 0 && w != nil && w.Seal == p.Seal && among(p.Policy.Denials, w.Denials)
}

// policyObjection is why policy holds the revision's plan, or "".
func (rev Revision) policyObjection() string {
	switch p := rev.Plan.Policy; {
	case p != nil && p.Failure != "":
		return "The platform team's policies could not be checked: " + sentence(p.Failure)
	case p == nil || len(p.Denials) == 0 || rev.Waived():
		return ""
	case len(p.Denials) > 1:
		return fmt.Sprintf("The platform team's policies do not allow this change, for %d reasons. The first is: %s",
			len(p.Denials), sentence(p.Denials[0]))
	default:
		return "The platform team's policies do not allow this change: " + sentence(p.Denials[0])
	}
}

func sentence(text string) string { return strings.TrimRight(text, ". ") + "." }

// holdIfDenied puts the request on hold if policy stands against its plan, and reports whether it did.
func (r Work) holdIfDenied(now time.Time) bool {
	objection := r.Current.policyObjection()
	if objection != "" {
		r.HoldFor(Hold{Cause: HoldPolicy, Message: objection, At: now})
	}
	return objection != ""
}

// DeniedByPolicy reports that the request is on hold for denials, which a waiver would lift.
func (r *Request) DeniedByPolicy() bool { return r.HeldFor(HoldPolicy) && !r.policyFailed() }

// policyFailed reports that the policies gave no verdict on the current plan.
func (r *Request) policyFailed() bool {
	p := r.Current.Plan
	return p != nil && p.Policy != nil && p.Policy.Failure != ""
}

// CanWaive says why by cannot waive the plan's denials, or nil.
func (r Review) CanWaive(by Person) error {
	switch {
	case !r.HeldFor(HoldPolicy):
		return fault.Conflict("There is no denial to waive. %s", r.Wording().WaitingFor())
	case r.policyFailed():
		return fault.Conflict("The policies could not be checked, and that cannot be waived. Fix the policies, and retry the request.")
	case slices.Contains(r.Authors(), by.ID):
		return fault.Forbidden("%s, so someone else has to waive its denials.", r.authorship(by))
	}
	return nil
}

// Waive sends the plan whose seal was on someone's screen on to review. It is no approval.
func (r Review) Waive(act Act, seal, reason string) error {
	if err := r.CanWaive(act.By); err != nil {
		return err
	}
	if err := r.checkSeal(seal); err != nil {
		return err
	}
	rev := &r.Current
	denials := rev.Plan.Policy.Denials
	rev.Hold, rev.Waiver = nil, &Waiver{Act: act, Seal: rev.Plan.Seal, Denials: denials, Reason: reason}
	r.Proposal().reportAgain()
	r.note(act, EventWaived, fmt.Sprintf("waived %s for plan %s", english.Plural(len(denials), "denial", ""), r.Seal().Short()),
		reason+"\nWaived: "+strings.Join(denials, "\nWaived: "))
	return nil
}
