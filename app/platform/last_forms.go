package platform

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
)

// LastForm is a resource's form by the last good catalog, for working out its amounts and its cost.
func (s *Snapshot) LastForm(id request.ResourceID, slot request.Slot) (*catalog.Form, error) {
	s, slot, err := s.asItStands(id, slot)
	if err != nil {
		return nil, err
	}
	kind := s.Catalog.Kind(id.Kind)
	if kind == nil {
		return nil, fmt.Errorf("kind %q is not in sutler.hcl", id.Kind)
	}
	return kind.Form(s.Files, id, request.Slot{Placement: slot.Placement})
}

// asItStands returns the snapshot and the slot that give an existing resource the values that it really has. Those are the values of
// its team, even if that is gone, and of the target that it has always been in. Nothing may be planned with them.
func (s *Snapshot) asItStands(id request.ResourceID, slot request.Slot) (*Snapshot, request.Slot, error) {
	home, err := s.homeOf(id, slot)
	if err != nil {
		return nil, slot, err
	}
	if home.last != s.Catalog.TargetName(id, slot.Target) {
		slot.Target = home.last
	}
	if s.source == nil || id.Team == "" || s.Catalog.HasTeam(id.Team) {
		return s, slot, nil
	}
	withTeam := s.source.WithFormerTeam(s, id.Team)
	if withTeam == s && s.source.HadTeam(s, id.Team) {
		return nil, slot, fmt.Errorf("team %q is not in sutler.hcl, and its last block cannot be used with the rest of that file", id.Team)
	}
	return withTeam, slot, nil
}

// LastForms is LastForm for sums over many resources. Those that differ only in their name share a form.
// It is not safe for concurrent use.
type LastForms struct {
	main  *Snapshot
	forms map[formKey]*catalog.Form
}

type formKey struct {
	id        request.ResourceID
	placement request.Placement
}

// LastForms returns an empty LastForms.
func (s *Snapshot) LastForms() *LastForms {
	return &LastForms{main: s, forms: map[formKey]*catalog.Form{}}
}

// Of returns a resource's form, or nil where its kind or its target has a fault or has been removed.
func (f *LastForms) Of(id request.ResourceID, slot request.Slot) *catalog.Form {
	id.Name = ""
	key := formKey{id: id, placement: slot.Placement}
	if _, cached := f.forms[key]; !cached {
		f.forms[key], _ = f.main.LastForm(id, slot) // The platform team is told of the fault elsewhere.
	}
	return f.forms[key]
}
