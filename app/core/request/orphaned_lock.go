package request

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// OrphanedLock is the lock that an interrupted apply may have left on the root's state. Sutler releases it only when an admin says so.
type OrphanedLock struct {
	// From and To bound the time at which that apply can have taken it. Any other lock is someone else's.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Unlock is an admin's word, until a worker has acted on it.
	Unlock *Act `json:"unlock,omitempty"`
}

// MayHaveLeftLock records that the current apply may have left its lock.
func (r Work) MayHaveLeftLock(now time.Time) {
	if r.OrphanedLock == nil {
		r.OrphanedLock = &OrphanedLock{From: r.Current.Apply.Started}
	}
	r.OrphanedLock.To = now
}

// Covers reports whether a lock taken at that time is the apply's.
func (s *OrphanedLock) Covers(taken time.Time) bool {
	return !taken.Before(s.From) && !taken.After(s.To)
}

// Unlocking reports that a worker is yet to release the lock.
func (r Work) Unlocking() bool { return r.OrphanedLock != nil && r.OrphanedLock.Unlock != nil }

// CanUnlock says why the state cannot be unlocked now, or nil.
func (r Rework) CanUnlock() error {
	switch {
	case r.OrphanedLock == nil || r.Closed != nil:
		return fault.Conflict("There is nothing to unlock. No apply of this request has left the Terraform state locked.")
	case r.Work().Unlocking():
		return fault.Conflict("Sutler is already unlocking the Terraform state.")
	case r.Lane:
		return fault.Conflict("This request is being applied. Wait for the result.")
	}
	return nil
}

// AskUnlock has a worker release the lock.
func (r Rework) AskUnlock(act Act, note string) error {
	if err := r.CanUnlock(); err != nil {
		return err
	}
	r.OrphanedLock.Unlock = &act
	r.note(act, EventUnlocking, "asked to unlock the Terraform state", note)
	return nil
}

// Unlocked records that the apply's lock is gone.
func (r Work) Unlocked(detail string, now time.Time) {
	r.OrphanedLock = nil
	r.note(Act{At: now}, EventUnlocked, "unlocked the Terraform state", detail)
}

// NotUnlocked lets an admin ask again.
func (r Work) NotUnlocked(detail string, now time.Time) {
	r.OrphanedLock.Unlock = nil
	r.note(Act{At: now}, EventNotUnlocked, "could not unlock the Terraform state", detail)
}

// Recovering reports that an apply was interrupted, and no later one has ended.
func (r Rework) Recovering() bool {
	interrupted := false
	for _, rev := range r.Revisions() {
		if a := rev.Apply; a != nil && a.Failure != Locked {
			interrupted = a.Result == Unseen && rev.External == nil
		}
	}
	return r.Closed == nil && interrupted
}

// NeedsUnlockFirst reports that the revision only takes objects out of the state, and that may still be locked. Such an apply does
// not show whether it got the lock, so the request could close with the lock left behind.
func (r Work) NeedsUnlockFirst() bool { return r.OrphanedLock != nil && r.Forgets() }
