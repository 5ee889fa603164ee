package forms

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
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
	// ReferenceControl takes the address of another resource, whose output is then the field's value.
	ReferenceControl Control = "reference"
	// SecretControl takes a text that is never shown again.
	SecretControl Control = "secret"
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
	// Reference is nil unless the field takes another resource's output.
	Reference *Reference
	// Secret is true for a field whose answer is stored encrypted, and is not among the values.
	Secret bool

	variable *tfmodule.Variable
	// block is what form.hcl says of it. It has no Name if that says nothing.
	block fieldBlock
	// limit is for the form's environment. It may be nil.
	limit *Limit
}

// Keyed reports whether the field's rows each have a key.
func (f Field) Keyed() bool { return f.variable.Type.IsMapType() }

// Conditional reports whether the field applies only with some answers.
func (f Field) Conditional() bool { return f.block.When != nil }

// IsNested reports whether the field's Text is an HCL literal.
func (f Field) IsNested() bool {
	return !f.variable.Type.IsPrimitiveType() && f.Control != LinesControl
}

// Type says in a few words what the field takes.
func (f Field) Type() string { return f.variable.Type.FriendlyNameForConstraint() }

// Text gives the field's value as it would be typed: the default where values leaves it out.
func (f Field) Text(values tfvars.Values) string { return f.text(f.variable.OrDefault(values[f.Name])) }

func (f Field) text(v cty.Value) string {
	switch {
	case !isSet(v):
		return ""
	case f.Control == LinesControl && v.CanIterateElements():
		return f.writeLines(v)
	case f.Control == LiteralControl:
		return tfvars.Literal(v)
	}
	return ctyval.Text(v)
}

// Display gives the field's value for a person to read, or "" where it has none.
func (f Field) Display(values tfvars.Values) string {
	v, text := f.variable.OrDefault(values[f.Name]), f.Text(values)
	// Without a word, an empty value would look the same as a default that shows as nothing.
	setEmpty := text == "" && isSet(v)
	switch {
	case setEmpty && f.text(f.variable.Default) == "" && !f.isDefault(v):
		return "(empty)"
	case f.variable.Type == cty.Bool:
		return boolLabels[text]
	case text != "" && f.Unit != "" && f.variable.Type.IsPrimitiveType():
		return text + " " + f.UnitAfter(text)
	}
	return text
}

var boolLabels = map[string]string{"true": "Yes", "false": "No"}

// UnitAfter returns the field's unit as it is written after that amount: "day" after 1, and "days" after 2.
func (f Field) UnitAfter(amount string) string {
	if strings.TrimSpace(amount) == "1" && (isTimeUnit(f.Unit) || f.Unit == "cores") {
		return strings.TrimSuffix(f.Unit, "s")
	}
	return f.Unit
}

func (f Field) isDefault(v cty.Value) bool { return !f.Required && tfvars.Same(v, f.variable.Default) }

// isIdle reports whether the field's condition is known not to hold.
func (f Field) isIdle(s *tfmodule.Scope) bool { return f.Conditional() && s.IsFalse(f.block.When.Expr) }

// isSet reports whether v is neither left out nor null.
func isSet(v cty.Value) bool { return v != cty.NilVal && !v.IsNull() }
