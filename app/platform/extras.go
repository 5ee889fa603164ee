package platform

import (
	"bytes"
	"slices"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/keys"
)

// Extras lists what git holds for a resource that has not been applied to it, and so comes along with any change of its values.
// inGit is what its slot held before that change.
func (s *Snapshot) Extras(ring *keys.Ring, resource request.Resource, inGit request.Content) []request.Extra {
	var extras []request.Extra
	if inputs := s.inputsOf(ring, resource); inputs != "" && resource.Inputs != "" && inputs != resource.Inputs {
		extras = append(extras, request.ExtraCode)
	}
	if inGit.Present && !sameValues(inGit.Text, resource.Applied) {
		extras = append(extras, request.ExtraHandEdit)
	}
	if resource.Partial {
		extras = append(extras, request.ExtraImport)
	}
	return extras
}

// ChangedSince lists, in order, the files that differ between two gatherings of a root.
func (r *Root) ChangedSince(earlier *Root) []string {
	var changed []string
	for name, file := range r.Files {
		was, existed := earlier.Files[name]
		if !existed || was.Executable != file.Executable || !bytes.Equal(was.Content, file.Content) {
			changed = append(changed, name)
		}
	}
	for name := range earlier.Files {
		if _, exists := r.Files[name]; !exists {
			changed = append(changed, name)
		}
	}
	if i := slices.Index(changed, r.Identity); i >= 0 && !tfvars.Equal(r.Form.Team.Set, earlier.Form.Team.Set) {
		changed[i] = layout.Settings // That is where a reader finds the team's values.
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}
