package platform

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
)

// Affected returns, placed, those of the stored resources whose values or root differ in next, and those whose file next adds. files are
// the ones that differ. It runs nothing, and leaves out the roots that Sutler does not apply.
func (s *Snapshot) Affected(ring *keys.Ring, next *Snapshot, files []string, stored []request.Resource) (affected []request.Resource) {
	// The roots of a kind in an environment differ only in their values, so one stands for all.
	codeDiffers, known := map[[2]string]bool{}, map[request.ResourceID]bool{}
	for _, was := range stored {
		was, group := s.Placed(was), [2]string{was.ID.Environment, was.ID.Kind}
		if known[was.ID] = true; s.Catalog.Applier(was.ID) != nil || next.Catalog.Applier(was.ID) != nil {
			continue
		}
		is := next.Placed(was)
		if _, compared := codeDiffers[group]; !compared {
			codeDiffers[group] = s.inputsOf(ring, was) != next.inputsOf(ring, is)
		}
		if codeDiffers[group] || slices.Contains(files, was.Slot.File) && (was.Slot.Shared() || s.valuesDiffer(next, was.Slot)) {
			affected = append(affected, is)
		}
	}
	for _, file := range files {
		part := append(strings.Split(strings.TrimSuffix(file, ".tfvars"), "/"), "", "", "", "")
		id := request.ResourceID{Environment: part[1], Team: part[2], Kind: part[3], Name: part[4]}
		if added, _ := ReadFile(next.Files, file); layout.Slot(id).File == file && !known[id] && next.CouldFile(id) && added.Present {
			affected = append(affected, next.Unplaced(id))
		}
	}
	return affected
}

func (s *Snapshot) valuesDiffer(next *Snapshot, slot request.Slot) bool {
	was, wasErr := s.Slot(slot)
	is, err := next.Slot(slot)
	return wasErr != nil || err != nil || was.Present != is.Present || !sameValues(was.Text, is.Text)
}
