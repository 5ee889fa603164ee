package platform

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// Affected returns the resources that a change from this commit to next would touch: those of the stored ones whose values or root
// differ, and those whose file next adds. files are the ones that differ. It runs nothing, and leaves out the roots that Sutler
// does not apply.
func (s *Snapshot) Affected(ring *keys.Ring, next *Snapshot, files []string, stored []request.Resource) (affected []request.Resource) {
	// A team's roots of a kind in one target of an environment differ only in their values, so one stands for all.
	codeDiffers := map[[4]string]bool{}
	known := map[request.ResourceID]bool{}
	for _, resource := range stored {
		id := resource.ID
		known[id] = true
		if !s.RunsEngine(id) || !next.RunsEngine(id) {
			continue
		}
		was := s.Locate(resource)
		is := next.Locate(was)
		group := [4]string{id.Environment, id.Kind, was.Slot.Target, id.Team}
		if s.CheckTarget(id, was.Slot) != nil || next.CheckTarget(id, is.Slot) != nil {
			group[2] = "/" + id.String() // The fault may be in its own file, so it stands for no other.
		}
		if _, compared := codeDiffers[group]; !compared {
			codeDiffers[group] = s.inputsOf(ring, was) != next.inputsOf(ring, is)
		}
		// In a shared file, a neighbour's values can change this resource too.
		valuesDiffer := slices.Contains(files, was.Slot.File) && (was.Slot.Traits().SharesFile || s.valuesDiffer(next, was.Slot))
		if codeDiffers[group] || valuesDiffer {
			affected = append(affected, is)
		}
	}
	for _, file := range files {
		id, isSlot := resourceOfFile(file)
		if !isSlot || known[id] || !next.CanHaveFile(id) {
			continue
		}
		if added, _ := slot.ReadFile(next.Files, file); added.Present {
			affected = append(affected, next.PlaceNew(id))
		}
	}
	return affected
}

func (s *Snapshot) valuesDiffer(next *Snapshot, at request.Slot) bool {
	was, wasErr := s.ReadSlot(at)
	is, err := next.ReadSlot(at)
	return wasErr != nil || err != nil || was.Present != is.Present || !sameValues(was.Text, is.Text)
}
