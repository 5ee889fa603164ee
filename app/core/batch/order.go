package batch

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Settle brings the members in line with each other, after any of them has changed. It returns those that it has changed.
//
//   - No member lands until all have had their consents at one time.
//   - A member then lands once those before it are fulfilled.
//   - When a member is rejected or cancelled, so are the others, as far as nothing of them has been merged or applied.
func (g *Group) Settle(now time.Time) (changed []*request.Request) {
	ended := g.unfulfilled()
	if g.Released.IsZero() && ended == nil && g.allConsent() {
		g.Released = now
	}
	planning := g.planning() || g.awaitingOwners() != nil
	for _, r := range g.Open() {
		wait := g.waitOf(r, planning, ended)
		switch {
		case ended != nil && r.Rework().CanCancel() == nil:
			r.Membership().EndWith(ended, now)
		case wait != r.Part.Wait && r.Membership().TakesWait():
			r.Membership().WaitFor(wait)
		default:
			continue
		}
		changed = append(changed, r)
	}
	return changed
}

// allConsent reports whether every open member that can have a plan by now has all that it needs to land.
func (g *Group) allConsent() bool {
	return !slices.ContainsFunc(g.Open(), func(r *request.Request) bool {
		consents := r.Phase() == request.Approved && r.Review().HasConsent()
		return !consents && !g.PlannedLater(r)
	})
}

// waitOf says what keeps a member from landing. ended is nil unless a member has ended unfulfilled.
func (g *Group) waitOf(r *request.Request, planning bool, ended *request.Request) request.PartWait {
	switch {
	case r.Current.Reverts && (!r.Part.Reverts || ended != nil):
		return request.PartWait{} // Taking one member back needs nothing of the others.
	case g.Released.IsZero() && ended != nil:
		return request.PartWait{Cause: request.ForEndedPart, For: ended.Part.Label}
	case g.Released.IsZero() && planning:
		return request.PartWait{Cause: request.ForOtherPlans}
	case g.Released.IsZero():
		return request.PartWait{Cause: request.ForOtherApprovals}
	}
	var wait request.PartWait
	for _, id := range r.Part.After {
		switch earlier := g.Member(id); {
		case earlier.Membership().Fulfilled():
		case earlier.Closed != nil:
			return request.PartWait{Cause: request.ForEndedPart, For: earlier.Part.Label}
		case earlier.Membership().Stopped():
			return request.PartWait{Cause: request.ForStoppedPart, For: earlier.Part.Label}
		case earlier.Part.Wait.Cause == request.ForStoppedPart: // It comes earlier in the batch, and so is settled already.
			return earlier.Part.Wait
		case wait == request.PartWait{}:
			wait = request.PartWait{Cause: request.ForEarlierPart, For: earlier.Part.Label}
		}
	}
	return wait
}
