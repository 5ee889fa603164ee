package reconcile

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/platform"
)

// undoingOutside cuts a plan's changes down to those that undo what its refresh found changed outside the engine. The rest come
// from git. It compares attribute by attribute, since providers report much drift in attributes that no module sets.
func undoingOutside(changes, outside []plan.Change) []plan.Change {
	refreshed := make(map[string]plan.Change, len(outside))
	for _, change := range outside {
		refreshed[change.Address] = change
	}
	var drift []plan.Change
	for _, change := range changes {
		found, changed := refreshed[change.Address]
		if !changed || change.Verb == plan.Destroy {
			continue
		}
		if found.Verb == plan.Destroy {
			drift = append(drift, change)
			continue
		}
		paths := make(map[string]bool, len(found.Attributes))
		for _, attr := range found.Attributes {
			paths[attr.Path] = true
		}
		change.Attributes = slices.DeleteFunc(slices.Clone(change.Attributes), func(attr plan.Attribute) bool {
			return !paths[attr.Path] || attr.After == plan.Unknown
		})
		if len(change.Attributes) > 0 {
			drift = append(drift, change)
		}
	}
	return drift
}

// undoing turns what a refresh found into the changes that would take it back.
func undoing(outside []plan.Change) []plan.Change {
	var changes []plan.Change
	for _, change := range outside {
		change.Attributes = slices.Clone(change.Attributes)
		for i, attr := range change.Attributes {
			change.Attributes[i].Before, change.Attributes[i].After = attr.After, attr.Before
		}
		changes = append(changes, change)
	}
	return changes
}

// ownChanges picks the resource's changes from those of its root.
func (j *job) ownChanges(root *platform.Root, changes []plan.Change) []plan.Change {
	if root.Form.Shared == nil {
		return changes
	}
	entry := root.Form.Shared.Holding(j.r.Slot.Key, j.r.MadeVersions()...)
	return slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool { return !entry.Owns(change.Address) })
}
