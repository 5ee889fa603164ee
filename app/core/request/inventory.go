package request

import (
	"slices"
	"time"
)

// Inventory is what is known, when a plan is made, of the objects that are a resource's own. Each is named by its address.
type Inventory struct {
	// Live are in the state, and exist. Gone are in the state, and the engine has found that they no longer exist.
	Live, Gone []string
	// Expected is how many the resource's last good apply left in the state.
	Expected int
	// Restored is when an admin last restored an earlier version of the state, or zero.
	Restored time.Time
	// Plans holds, by revision number, the new plan and those of earlier revisions that were read.
	Plans map[int]ObjectChanges
}

// ObjectChanges is what one plan brings into the state, and what it destroys. A replaced object is in both.
type ObjectChanges struct {
	Adds, Destroys []string
}

// LeavesBehind reports that, after the new plan is applied, something may exist that the state does not know.
// The engine destroys only what the state has, so its success proves nothing about the rest.
func (r Work) LeavesBehind(found Inventory) bool {
	if r.Forgets() {
		return false // It claims to remove nothing.
	}
	var unrecorded, destroyed []string
	for _, rev := range r.Past {
		turnover, read := found.Plans[rev.Number]
		doubtful := rev.endUnseen() || rev.appliedBefore(found.Restored)
		if doubtful && !read && r.Deletes() && len(found.Live) == 0 {
			return true
		}
		if rev.Apply != nil && !rev.appliedBefore(found.Restored) {
			// The state had these, so each is either destroyed or still in it.
			destroyed = append(destroyed, turnover.Destroys...)
			unrecorded = without(unrecorded, turnover.Destroys)
		}
		if doubtful {
			unrecorded = append(unrecorded, turnover.Adds...)
		}
	}
	if len(without(unrecorded, slices.Concat(found.Live, found.Plans[r.Current.Number].Adds))) > 0 {
		return true
	}
	accounted := slices.Compact(slices.Sorted(slices.Values(slices.Concat(found.Live, found.Gone, destroyed))))
	return r.Deletes() && len(accounted) < found.Expected
}

// endUnseen reports that the revision may have been applied without a record of what that did.
func (rev Revision) endUnseen() bool {
	return rev.MayHaveRun || rev.Apply != nil && rev.Apply.Result == Unseen
}

func (rev Revision) appliedBefore(moment time.Time) bool {
	return rev.Apply != nil && rev.Apply.Started.Before(moment)
}

func without(addresses, drop []string) []string {
	dropped := make(map[string]bool, len(drop))
	for _, address := range drop {
		dropped[address] = true
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return dropped[address] })
}
