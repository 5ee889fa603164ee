package request

import (
	"slices"
	"strings"
	"time"
)

// ForgeReview is an approval that stands on the merge request's current head, by someone whom the request asks.
type ForgeReview struct {
	By    Person
	Roles []string
	Login string
	// At is by the forge's clock.
	At time.Time
}

// TakesForgeReviews reports whether a review on the forge could count now. It cannot type the
// name that a plan which loses data asks for.
func (r Review) TakesForgeReviews() bool {
	p := r.Current.Plan
	return r.OpenMR() != nil && r.Phase() == InReview && p != nil && !p.LosesData()
}

// HasForgeApprovals reports whether any of the approvals was given on the forge.
func (r Review) HasForgeApprovals() bool {
	return slices.ContainsFunc(r.Current.Approvals, func(a Approval) bool { return a.Login != "" })
}

// ReviewedOnForge makes the approvals that came from the forge agree with reviews, and reports whether that changed any.
func (r Review) ReviewedOnForge(reviews []ForgeReview, now time.Time) (changed bool) {
	if r.Current.Apply != nil { // An external applier applies before the merge, and then there is no way back.
		return false
	}
	rev := &r.Current
	var standing, lapsed []Approval
	for _, a := range rev.Approvals {
		if a.Login == "" || slices.ContainsFunc(reviews, func(review ForgeReview) bool { return review.By.ID == a.By.ID }) {
			standing = append(standing, a)
		} else {
			lapsed = append(lapsed, a)
		}
	}
	rev.Approvals, changed = standing, len(lapsed) > 0
	if changed {
		r.reopenIfShort()
	}
	for _, a := range lapsed {
		r.note(Act{At: now}, EventOutdated, "saw that an approval on the "+r.ForgeWord.String()+" no longer counts",
			"It was given by "+a.By.Name+".")
	}
	for _, review := range reviews {
		if !r.TakesForgeReviews() || rev.Plan.Posted.IsZero() || !review.At.After(rev.Plan.Posted) || r.wroteOrApproved(review.By) {
			continue
		}
		if r.checkTurn(review.Roles) != nil {
			continue // It stands on the forge, and counts at a later look if its turn has come by then.
		}
		act := Act{By: review.By, At: now, Origin: Origin{Via: "forge, as " + review.Login}}
		rev.Approvals = append(rev.Approvals, Approval{Act: act, Seal: rev.Plan.Seal, Login: review.Login, Roles: review.Roles})
		changed = true
		if last := len(r.NewEvents) - 1; last >= 0 && r.NewEvents[last].Kind == EventApproved {
			if r.NewEvents[last].Topic == TopicReview { // Whoever's turn it is after this approval has yet to be called.
				r.PhaseEntry = PhaseEntry{}
			}
			r.NewEvents[last].Topic = "" // Approvals that are seen together are one piece of news.
		}
		r.note(act, EventApproved, "approved plan "+r.Seal().Short()+r.countedFor(review.By.ID)+" on the "+r.ForgeWord.String(), "")
	}
	if changed {
		r.Proposal().reportAgain()
	}
	return changed
}

// wroteOrApproved reports whether the person is an author or an approver already.
// It goes by the address too, since that is all that ties a forge account to a user.
func (r Review) wroteOrApproved(who Person) bool {
	same := func(p Person) bool { return p.ID == who.ID || strings.EqualFold(p.Email, who.Email) }
	return slices.ContainsFunc(r.Revisions(), func(rev Revision) bool { return slices.ContainsFunc(rev.authors(), same) }) ||
		slices.ContainsFunc(r.Consents(), func(a Approval) bool { return same(a.By) })
}
