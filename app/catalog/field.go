package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Control is how a field is filled in.
type Control string

// The controls.
const (
	TextControl      Control = "text"
	ParagraphControl Control = "paragraph"
	NumberControl    Control = "number"
	SwitchControl    Control = "switch"
	ChoiceControl    Control = "choice"
	// LinesControl is a list of plain values, one on each line.
	LinesControl Control = "lines"
	// GroupControl is an object, with a field for each attribute.
	GroupControl Control = "group"
	// RowsControl is a list or a map, with a row for each element.
	RowsControl Control = "rows"
	// LiteralControl takes any value, written as an HCL literal.
	LiteralControl Control = "literal"
)

const (
	// maxGroups is how deep objects nest on a form, and maxLevels how deep anything does. What lies deeper is a literal.
	maxGroups = 5
	maxLevels = 10
	// fewFields are shown together. Where there are more, the optional ones are folded away.
	fewFields = 6
)

// Choice is one allowed value of a field.
type Choice struct {
	Value string `hcl:"value,label"`
	Label string `hcl:"label,optional"`
}

// Field is one question on a form.
type Field struct {
	Name        string
	Label       string
	Help        string
	Unit        string
	Placeholder string
	Control     Control
	Choices     []Choice
	Required    bool
	Folded      bool
	// Fields are an object's attributes, and Element is what a collection holds.
	Fields  []Field
	Element *Field

	variable *variable
	// block is what form.hcl says of it. It has no Name if that says nothing.
	block fieldBlock
	// limit is for the form's environment. It may be nil.
	limit *limitBlock
}

// hints are what shapes fields besides their types, by path.
type hints struct {
	blocks []fieldBlock
	menus  map[string][]Choice
}

type depth struct{ groups, levels int }

func (h hints) field(v *variable, path string, at depth) Field {
	f := Field{Name: v.name, Required: v.required(), variable: v}
	if i := slices.IndexFunc(h.blocks, func(b fieldBlock) bool { return b.Name == path }); i >= 0 {
		f.block = h.blocks[i]
	}
	f.Label, f.Help = cmp.Or(f.block.Label, sentenceCase(v.name)), cmp.Or(f.block.Help, v.description)
	f.Unit, f.Placeholder, f.Choices = f.block.Unit, f.block.Placeholder, h.menus[path]
	if len(f.block.Choices) > 0 {
		f.Choices = nil
	}
	for _, choice := range f.block.Choices {
		f.Choices = append(f.Choices, Choice{Value: choice.Value, Label: cmp.Or(choice.Label, choice.Value)})
	}
	at.levels++
	switch {
	case v.typ.IsObjectType():
		at.groups++
		for _, part := range v.attributes() {
			f.Fields = append(f.Fields, h.field(part, path+"."+part.name, at))
		}
		fold(f.Fields)
	case v.typ.IsCollectionType():
		f.Element = new(h.field(v.element(), path, at))
		f.Element.Help, f.Element.block.When = "", nil
	}
	if f.Control = f.control(); !v.typ.IsPrimitiveType() {
		f.Choices = nil
	}
	if f.Control == ChoiceControl && f.Choices == nil {
		f.Choices = yesOrNo
	}
	if (f.Control == GroupControl || f.Control == RowsControl) && (at.groups > maxGroups || at.levels > maxLevels) {
		f.Control = LiteralControl
	}
	return f
}

var yesOrNo = []Choice{{"true", "Yes"}, {"false", "No"}}

func (f Field) control() Control {
	switch v, ty := f.variable, f.variable.typ; {
	case ty.IsPrimitiveType() && len(f.Choices) > 0:
		return ChoiceControl
	case ty == cty.Bool && (v.required() || v.fallback.IsNull()):
		return ChoiceControl // A switch could not say "not set".
	case ty == cty.Bool:
		return SwitchControl
	case ty == cty.Number:
		return NumberControl
	case ty == cty.String && f.block.Multiline:
		return ParagraphControl
	case ty == cty.String:
		return TextControl
	case ty.IsObjectType() && len(f.Fields) > 0:
		return GroupControl
	case f.Element == nil || f.Element.Control == LiteralControl:
		return LiteralControl
	case !ty.IsMapType() && ty.ElementType().IsPrimitiveType():
		return LinesControl
	}
	return RowsControl
}

func fold(fields []Field) {
	for i, f := range fields {
		fields[i].Folded = !f.Required && (f.block.Folded || f.block.Name == "" && len(fields) > fewFields)
	}
}

// Keyed reports whether the field's rows each have a key.
func (f Field) Keyed() bool { return f.variable.typ.IsMapType() }

// Conditional reports whether the field applies only with some answers.
func (f Field) Conditional() bool { return f.block.When != nil }

// IsNested reports whether the field's Text is an HCL literal.
func (f Field) IsNested() bool { return !f.variable.typ.IsPrimitiveType() && f.Control != LinesControl }

// Type says in a few words what the field takes.
func (f Field) Type() string { return f.variable.typ.FriendlyNameForConstraint() }

// Text gives the field's value as it would be typed: the default where values leaves it out.
func (f Field) Text(values tfvars.Values) string { return f.text(f.variable.orDefault(values[f.Name])) }

func (f Field) text(v cty.Value) string {
	switch {
	case v == cty.NilVal || v.IsNull():
		return ""
	case f.Control == LinesControl && v.CanIterateElements():
		return f.lines(v)
	case f.Control == LiteralControl:
		return tfvars.Literal(v)
	}
	return plainText(v)
}

// Display gives the field's value for a person to read, or "" where it has none.
func (f Field) Display(values tfvars.Values) string {
	v, text := f.variable.orDefault(values[f.Name]), f.Text(values)
	switch {
	case text == "" && v != cty.NilVal && !v.IsNull() && f.text(f.variable.fallback) == "" && !f.isDefault(v):
		return "(empty)"
	case f.variable.typ == cty.Bool:
		return map[string]string{"true": "Yes", "false": "No"}[text]
	case text == "1" && slices.Contains([]string{"seconds", "minutes", "hours", "days", "cores"}, f.Unit):
		return text + " " + strings.TrimSuffix(f.Unit, "s")
	case text != "" && f.Unit != "" && f.variable.typ.IsPrimitiveType():
		return text + " " + f.Unit
	}
	return text
}

func (f Field) isDefault(v cty.Value) bool { return !f.Required && tfvars.Same(v, f.variable.fallback) }

func plainText(v cty.Value) string {
	if v.Type() == cty.String && !v.IsNull() {
		return v.AsString()
	}
	return tfvars.Literal(v)
}
