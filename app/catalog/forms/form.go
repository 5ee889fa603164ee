// Package forms turns a module's variables and a kind's form.hcl into a form, reads what a requester answers, and checks it.
//
// A Definition is a form.hcl. New joins one to a Slot, which says where one resource's values are kept, and gives a Form.
// Form.Inputs lays the form out for a browser, Form.Check gives a Verdict on the answers, and Form.Render writes the values.
// The form never asks which kind of slot it has.
//
// Requesters and the platform team read this package's errors as they are.
package forms

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Form is the questions for one resource, with the rules that the answers have to keep.
type Form struct {
	Resource request.ResourceID
	// NameField carries form.hcl's words for the name, which every form asks for.
	NameField Field
	Fields    []Field
	// Identity holds the values that the server sets, as far as the module declares them.
	Identity tfvars.Values
	// Existing is true once the resource has been created. The caller sets it.
	Existing bool
	// Start, which the caller may set, holds values from elsewhere that the form is filled with.
	Start tfvars.Values
	// Linked, which the caller may set, has the fields that take another resource's output. Answers to those are not read.
	Linked map[string]Linked
	// StoredSecrets, which the caller may set, has the ID of each secret that the form starts with, by field.
	StoredSecrets map[string]string
	// WasLinked, which the caller sets along with Linked, are the links of the values that the answers are laid over.
	WasLinked []request.Link
	// Offers, which the caller may set, has the resources that each reference field can take.
	Offers map[string]Offer
	// AppliedWith, which the caller sets for a transfer, is the giving team's form. The last apply had that team's values.
	AppliedWith *Form
	// Cancel, which the caller may set to its context's Done, ends all evaluation. What was cut short counts as past its limit.
	Cancel <-chan struct{}
	// OnPage, which the caller may set, is true where a person types the answers. A script that sends 1.500 means one and a half.
	OnPage bool

	// kind is the name of the kind, for messages.
	kind string
	file *formFile
	slot Slot
	// standalone is true for a module outside any repo, whose form asks for every variable.
	standalone bool
}

// New returns the form of a resource. It leaves off what the server and the platform team set, and the secrets that the
// server supplies.
// Fields come in form.hcl's order, then in the module's.
func New(d *Definition, id request.ResourceID, slot Slot) Form {
	f := Form{Resource: id, Identity: slot.Identity, kind: d.kind, file: &d.file, slot: slot}
	f.addFields()
	return f
}

// Standalone returns a form that belongs to no resource. It asks for every variable, secret ones too, and for no name.
func Standalone(d *Definition, slot Slot) Form {
	f := Form{kind: d.kind, file: &d.file, slot: slot, standalone: true}
	f.addFields()
	return f
}

func (f *Form) addFields() {
	name := &tfmodule.Variable{
		Name: "name", Type: cty.String, Description: "Lower-case letters, digits and hyphens. It cannot be changed later.",
	}
	f.NameField = fieldBuilder{blocks: f.file.Fields}.build(name, "name", depth{})

	var names []string
	for _, block := range f.file.Fields {
		names = append(names, block.Name)
	}
	for _, v := range f.slot.Module.Variables {
		names = append(names, v.Name)
	}
	builder := fieldBuilder{blocks: f.file.Fields, allowed: f.slot.Binding.AllowedValues(f.platformScope)}
	for _, name := range names {
		if f.whyNotAsked(name) == "" && !f.hasField(name) {
			field := builder.build(f.slot.Module.Variable(name), name, depth{})
			field.applyLimit(f.Resource.Environment)
			if !f.standalone {
				field.Reference = field.block.Reference
			}
			if !f.standalone && field.block.Secret {
				field = f.secretField(field.variable)
			}
			f.Fields = append(f.Fields, field)
		}
	}
	fold(f.Fields)
}

// whyNotAsked tells a requester why they may not set that variable. It is "" for one that they may set.
func (f *Form) whyNotAsked(name string) string {
	v := f.slot.Module.Variable(name)
	_, byPlatform := f.slot.Platform[name]
	switch {
	case f.setByServer(name):
		return "Sutler sets this from the request itself. Leave it out of the values."
	case v == nil:
		return "There is no such field. Check its spelling."
	case f.standalone:
		return ""
	case name == f.file.RotateWith:
		return "Sutler counts this up when the team asks for a rotation. Leave it out."
	case v.Secret && !f.file.takesSecret(name):
		return "This is a secret, which the server supplies. A request cannot set it."
	case byPlatform || slices.Contains(f.file.Platform, name):
		return "The platform team sets this. Leave it out."
	}
	return ""
}

// TargetVariable tells a module that declares it which target its resource is in. It is not named target, since modules have
// fields of that name.
const TargetVariable = "sutler_target"

// setByServer reports whether name is a part of the resource's identity. It is false for a variable that has such a name,
// and that the slot leaves to the requester.
func (f *Form) setByServer(name string) bool {
	if name == TargetVariable {
		return !f.standalone
	}
	if f.standalone || !isIdentity(name) {
		return false
	}
	_, set := f.slot.Identity[name]
	return set || f.slot.Module.Variable(name) == nil || name == OriginalTeam && !f.file.describes(name)
}

// field returns the field of that name, or nil.
func (f *Form) field(name string) *Field {
	if i := slices.IndexFunc(f.Fields, func(field Field) bool { return field.Name == name }); i >= 0 {
		return &f.Fields[i]
	}
	return nil
}

func (f *Form) hasField(name string) bool { return f.field(name) != nil }

func (f *Form) fieldNames() []string {
	names := make([]string, len(f.Fields))
	for i := range f.Fields {
		names[i] = f.Fields[i].Name
	}
	return names
}

func (f *Form) isLocked(field Field) bool { return f.Existing && field.block.Fixed }

// Presets lists form.hcl's presets.
func (f *Form) Presets() []PresetBlock { return f.file.Presets }

// IsSecret reports whether a variable is sensitive or ephemeral.
func (f *Form) IsSecret(name string) bool {
	v := f.slot.Module.Variable(name)
	return v != nil && v.Secret
}

// describes reports whether form.hcl has a field block of that name.
func (ff *formFile) describes(name string) bool {
	return slices.ContainsFunc(ff.Fields, func(block fieldBlock) bool { return block.Name == name })
}
