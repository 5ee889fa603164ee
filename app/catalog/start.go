package catalog

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Filled is base with each of the form's fields as Start has it. What the form does not ask for stays.
func (f *Form) Filled(base tfvars.Values) tfvars.Values {
	if f.Start == nil {
		return base
	}
	values := tfvars.Values{}
	maps.Copy(values, base)
	for _, field := range f.Fields {
		if delete(values, field.Name); f.Start[field.Name] != cty.NilVal {
			values[field.Name] = f.Start[field.Name]
		}
	}
	return values
}

// checkStart holds what was filled in to the fields' types, which may differ from where it came from.
func (f *Form) checkStart(v *Verdict, base tfvars.Values, answered []string) {
	for _, field := range f.changed(base, v.Values) {
		value := v.Values[field.Name]
		if value == cty.NilVal || slices.Contains(answered, field.Name) && !tfvars.Same(value, f.Start[field.Name]) {
			continue
		}
		if _, err := field.conform(value); err != nil {
			v.complain(field.Name, problemAt(field.Name, err).Message)
		}
	}
}
