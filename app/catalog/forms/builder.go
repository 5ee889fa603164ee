package forms

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

const (
	// maxGroups is how deep objects nest on a form, and maxLevels how deep anything does. What lies deeper is a literal.
	maxGroups = 5
	maxLevels = 10
	// fewFields are shown together. Where there are more, the optional ones are folded away.
	fewFields = 6
)

// fieldBuilder makes fields of variables.
type fieldBuilder struct {
	// blocks are what form.hcl says, and allowed is what the module's rules allow. Both go by the path of a field.
	blocks  []fieldBlock
	allowed map[string][]string
}

// depth is how many objects, and how many values of any type, lie around a field.
type depth struct{ groups, levels int }

// plainField makes a field of a variable by its type alone.
func plainField(v *tfmodule.Variable) Field { return fieldBuilder{}.build(v, v.Name, depth{}) }

func (b fieldBuilder) build(v *tfmodule.Variable, path string, at depth) Field {
	var block fieldBlock
	if i := slices.IndexFunc(b.blocks, func(block fieldBlock) bool { return block.Name == path }); i >= 0 {
		block = b.blocks[i]
	}
	f := Field{
		Name:        v.Name,
		Label:       cmp.Or(block.Label, Label(v.Name)),
		Help:        cmp.Or(block.Help, v.Description),
		Unit:        block.Unit,
		Placeholder: block.Placeholder,
		Required:    v.Required(),
		variable:    v,
		block:       block,
	}
	at.levels++
	switch {
	case v.Type.IsPrimitiveType():
		f.Choices = b.choices(block, path)
	case v.Type.IsObjectType():
		at.groups++
		for _, attribute := range v.Attributes() {
			f.Fields = append(f.Fields, b.build(attribute, path+"."+attribute.Name, at))
		}
		fold(f.Fields)
	case v.Type.IsCollectionType():
		f.Element = new(b.build(v.Element(), path, at))
		f.Element.Help, f.Element.block.When = "", nil
	}
	f.Control = f.naturalControl()
	if f.Control == ChoiceControl && f.Choices == nil {
		f.Choices = yesOrNo
	}
	if f.hasInnerControls() && (at.groups > maxGroups || at.levels > maxLevels) {
		f.Control = LiteralControl
	}
	return f
}

// choices returns those that form.hcl lists, or else those that the module's rules allow.
func (b fieldBuilder) choices(block fieldBlock, path string) []Choice {
	var choices []Choice
	for _, choice := range block.Choices {
		choices = append(choices, Choice{Value: choice.Value, Label: cmp.Or(choice.Label, choice.Value)})
	}
	if choices != nil {
		return choices
	}
	for _, value := range b.allowed[path] {
		choices = append(choices, Choice{Value: value, Label: value})
	}
	return choices
}

func (f Field) hasInnerControls() bool { return f.Control == GroupControl || f.Control == RowsControl }

var yesOrNo = []Choice{{"true", "Yes"}, {"false", "No"}}

// naturalControl picks the control for the field's type, however deep the field lies.
func (f Field) naturalControl() Control {
	switch v, ty := f.variable, f.variable.Type; {
	case ty.IsPrimitiveType() && len(f.Choices) > 0:
		return ChoiceControl
	case ty == cty.Bool && (v.Required() || v.Default.IsNull()):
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

// fold folds away the optional fields that form.hcl says to, and among many fields those that it says nothing of.
func fold(fields []Field) {
	many := len(fields) > fewFields
	for i, f := range fields {
		described := f.block.Name != ""
		fields[i].Folded = !f.Required && (f.block.Folded || many && !described)
	}
}
