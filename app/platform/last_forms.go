package platform

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
)

// LastForm is a resource's form by the last good catalog, for working out its amounts and its cost.
func (s *Snapshot) LastForm(id request.ResourceID, slot request.Slot) (*catalog.Form, error) {
	kind := s.Catalog.Kind(id.Kind)
	if kind == nil {
		return nil, fmt.Errorf("kind %q is not in sutler.hcl", id.Kind)
	}
	return kind.Form(s.Files, id, request.Slot{Placement: slot.Placement})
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
