package platform

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// ImportsOf names the real things that an existing resource has, as an import would name them.
// It is an error if the resource's form or its values cannot be read, since it may then have anything.
func (s *Snapshot) ImportsOf(resource request.Resource) ([]forms.Import, error) {
	s, slot, err := s.asItStands(resource.ID, resource.Slot)
	if err != nil {
		return nil, err
	}
	kind := s.Catalog.Kind(resource.ID.Kind)
	if kind == nil {
		return nil, fmt.Errorf("kind %q is not in sutler.hcl", resource.ID.Kind)
	}
	form, err := kind.Form(s.Files, resource.ID, slot) // Unlike s.Form, this also reads one whose kind has changed its sort of slot.
	if err != nil {
		return nil, err
	}
	values, err := tfvars.Parse("", []byte(resource.Applied))
	if err != nil {
		return nil, err
	}
	imports, _ := form.Imports(values) // It has no ID to be asked for.
	return imports, nil
}
