package drift

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/assess"
)

// driftOf picks from a plan of main the changes that would undo the resource's drift, or says why it cannot.
// Unless the resource is behind git, those are all the changes to its objects.
func driftOf(main *platform.Snapshot, resource request.Resource, parsed plan.Parsed, behind bool) ([]plan.Change, *plan.Diagnostic) {
	own := main.Objects(resource.ID, resource.Slot, request.Holding(resource.Applied))
	changes := slot.OwnChanges(own, parsed.Changes)
	if len(changes) == 0 && len(parsed.Changes) > 0 && !own.OwnsAny(parsed.Existing) {
		return nil, &plan.Diagnostic{
			Summary: "Some shared infrastructure differs from its configuration, and Sutler cannot tell whether that concerns this resource",
		}
	}
	if !behind {
		return changes, nil
	}
	drift := undoingOutside(changes, parsed.Drift)
	creations := slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool { return change.Verb != plan.Create })
	if len(creations) > 0 && stateLacksSome(resource, parsed, own) {
		// No refresh finds an object that is missing from the state itself.
		drift = slices.DeleteFunc(drift, func(change plan.Change) bool { return change.Verb == plan.Create })
		drift = append(drift, creations...)
	}
	return drift, nil
}

// stateLacksSome reports that the state has fewer of the resource's objects than its last apply left.
func stateLacksSome(resource request.Resource, parsed plan.Parsed, own slot.Objects) bool {
	recorded := slot.OwnAddresses(own, slices.Concat(parsed.Existing, assess.GoneAddresses(parsed)))
	if resource.Objects == nil {
		return len(recorded) == 0
	}
	return len(recorded) < *resource.Objects
}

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
