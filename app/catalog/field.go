package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/sutler-portal/sutler/app/tfvars"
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
	// LiteralControl takes any value, written as an HCL literal.
	LiteralControl Control = "literal"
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

	variable *variable
	tidy     hcl.Expression
}

func newField(v *variable, block fieldBlock) Field {
	f := Field{
		Name: v.name, Label: cmp.Or(block.Label, sentenceCase(v.name)), Help: cmp.Or(block.Help, v.description),
		Unit: block.Unit, Placeholder: block.Placeholder, Required: v.required(), variable: v,
	}
	if block.Tidy != nil {
		f.tidy = block.Tidy.Expr
	}
	for _, choice := range block.Choices {
		f.Choices = append(f.Choices, Choice{Value: choice.Value, Label: cmp.Or(choice.Label, choice.Value)})
	}
	switch ty := v.typ; {
	case ty.IsPrimitiveType() && len(f.Choices) > 0:
		f.Control = ChoiceControl
	case ty == cty.Bool && (v.required() || v.fallback.IsNull()):
		// A switch could not say "not set".
		f.Control, f.Choices = ChoiceControl, []Choice{{"true", "Yes"}, {"false", "No"}}
	case ty == cty.Bool:
		f.Control = SwitchControl
	case ty == cty.Number:
		f.Control = NumberControl
	case ty == cty.String && block.Multiline:
		f.Control = ParagraphControl
	case ty == cty.String:
		f.Control = TextControl
	case (ty.IsListType() || ty.IsSetType()) && ty.ElementType().IsPrimitiveType():
		f.Control = LinesControl
	default:
		f.Control = LiteralControl
	}
	return f
}

// Text gives the field's value as its control shows it: the default where values leaves it out.
func (f Field) Text(values tfvars.Values) string {
	switch v := f.variable.orDefault(values[f.Name]); {
	case v == cty.NilVal || v.IsNull():
		return ""
	case f.Control == LiteralControl:
		return tfvars.Literal(v)
	case f.Control == LinesControl && v.CanIterateElements():
		var lines []string
		for _, element := range v.Elements() {
			lines = append(lines, plainText(element))
		}
		return strings.Join(lines, "\n")
	default:
		return plainText(v)
	}
}

// Display gives the field's value for a person to read, or "" where it has none.
func (f Field) Display(values tfvars.Values) string {
	text := f.Text(values)
	switch {
	case f.variable.typ == cty.Bool:
		return map[string]string{"true": "Yes", "false": "No"}[text]
	case text == "1" && slices.Contains([]string{"seconds", "minutes", "hours", "days", "cores"}, f.Unit):
		return text + " " + strings.TrimSuffix(f.Unit, "s")
	case text != "" && f.Unit != "":
		return text + " " + f.Unit
	}
	return text
}

func plainText(v cty.Value) string {
	if s, err := convert.Convert(v, cty.String); err == nil && !s.IsNull() {
		return s.AsString()
	}
	return tfvars.Literal(v)
}
