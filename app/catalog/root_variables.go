package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// RootVariable is a variable of the root module that the engine is run on.
type RootVariable struct {
	Name                string
	Required, Ephemeral bool
	// InFiles is true if a var file of the platform team sets it, and Null if that value is null.
	InFiles, Null bool
}

// RootVariables lists them in the module's order.
func (f *Form) RootVariables() []RootVariable {
	m, committed := f.root()
	var list []RootVariable
	for _, v := range m.variables {
		value, set := committed[v.name]
		list = append(list, RootVariable{
			Name: v.name, Required: v.required(), Ephemeral: v.ephemeral, InFiles: set, Null: set && value.IsNull(),
		})
	}
	return list
}

// root returns the root module, and what its var files set, leaving out a resource's file of its own.
func (f *Form) root() (*module, tfvars.Values) {
	if f.Shared != nil {
		return f.Shared.module, f.Shared.values
	}
	values := tfvars.Values{}
	maps.Copy(values, f.Kind.autoValues)
	maps.Copy(values, f.platform)
	maps.Copy(values, f.Identity)
	return f.module, values
}

// requesterSets reports whether a request can choose the value of one of the root's variables.
func (f *Form) requesterSets(name string) bool {
	if f.Shared == nil {
		return name == "name" || f.field(name) != nil
	}
	return slices.ContainsFunc(f.Shared.Siblings, func(sibling *Shared) bool { return sibling.Variable == name })
}

// Misread names the fields that values leaves out, and for which the engine took something else than the default that the form shows.
// planned holds the variables of the engine's plan for a resource with a file of its own.
func (f *Form) Misread(values tfvars.Values, planned map[string]json.RawMessage) []string {
	var names []string
	for _, field := range f.Fields {
		_, set := values[field.Name]
		text, inPlan := planned[field.Name]
		if !set && inPlan && !field.variable.readsAsDefault(text) && !field.variable.readsAsDefault(withLF(text)) {
			names = append(names, field.Name)
		}
	}
	return names
}

// withLF takes out of JSON the line ends that eol=crlf gives a default which is written as a heredoc.
func withLF(text json.RawMessage) json.RawMessage {
	return bytes.ReplaceAll(text, []byte(`\r\n`), []byte(`\n`))
}

// readsAsDefault compares after conversion, since a plan holds each value as it was given.
func (v *variable) readsAsDefault(planned json.RawMessage) bool {
	var given ctyjson.SimpleJSONValue
	if err := given.UnmarshalJSON(planned); err != nil {
		return false
	}
	read, shown := v.resolve(given.Value), v.resolve(cty.NilVal)
	return read.IsWhollyKnown() && shown.IsWhollyKnown() && tfvars.Same(read, shown)
}
