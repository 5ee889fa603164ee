package forms

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// A control's name is the path to it, such as rules.2.days. These end the names of the controls that go with one.
const (
	// ShapeSuffix holds the IDs of a field's rows, or for a group "set".
	ShapeSuffix = ".#"
	// BlankSuffix holds the Blank that the control stands for while it is empty.
	BlankSuffix = ".#blank"
	keySuffix   = ".#key"
)

// openGroup is the shape of a group that has a value.
const openGroup = "set"

// MaxRows is the most rows that a form takes in all. A longer value is written as a literal.
const MaxRows = 300

// Blank is what an empty control stands for.
type Blank string

// The blanks.
const (
	LeftOut Blank = "default"
	Empty   Blank = "empty"
	Null    Blank = "null"
)

// Input is a field as it stands on a form at one moment.
type Input struct {
	Field
	Key  string
	Text string
	// Blanks are what the control may stand for while it is empty, and Blank is the chosen one.
	Blanks []Blank
	Blank  Blank
	// Open is true for a group that has a value, and Closable if it need not.
	Open, Closable bool
	// Inputs are an open group's attributes, or the rows.
	Inputs []Input
	// RowKey is the key of a map's row.
	RowKey *Input
	// MoreChoices is true for a reference that could take more resources than its Choices.
	MoreChoices bool
	// Locked is true for a field that cannot be changed any more.
	Locked bool
	// Stored is true for a secret field that has a secret already. Dropped is true if one was typed, which the input does not show.
	Stored, Dropped bool

	// given is the value that it starts from, or cty.NilVal. It stands unless touched.
	given   cty.Value
	touched bool
}

// Inputs lays what was typed over base. Without an answer, a control shows the value that it starts from.
func (f *Form) Inputs(base tfvars.Values, typed Typed) []Input {
	inputs := make([]Input, len(f.Fields))
	for i, field := range f.Fields {
		inputs[i] = field.input(field.Name, base[field.Name], typed, "")
		if field.Reference != nil {
			inputs[i] = f.referenceInput(field, base, typed)
		}
		if field.Secret {
			inputs[i] = f.secretInput(field, typed)
		}
		inputs[i].Locked = f.isLocked(field)
	}
	return inputs
}

// input makes the control of a field. The IDs of the rows that given has start with rowPrefix.
func (f Field) input(key string, given cty.Value, typed Typed, rowPrefix string) Input {
	in := Input{Field: f, Key: key, given: given}
	in.Folded = f.Folded && given == cty.NilVal
	shown := f.variable.OrDefault(given)
	text, sent := typed[key]
	switch {
	case !f.canShow(shown), sent && f.hasInnerControls():
		in.Control = LiteralControl
	case f.Control == SwitchControl && shown.IsNull():
		in.Control, in.Choices = ChoiceControl, yesOrNo
	}
	in.Text = in.text(shown)

	in.Blanks = in.possibleBlanks()
	startBlank := in.startBlank(shown)
	in.Blank = startBlank
	if chosen := Blank(typed[key+BlankSuffix]); slices.Contains(in.Blanks, chosen) {
		in.Blank = chosen
	}
	blankChanged := in.Blank != startBlank

	switch in.Control {
	case GroupControl:
		in.addAttributes(shown, typed, rowPrefix)
	case RowsControl:
		in.addRows(shown, typed, rowPrefix)
		in.touched = in.touched || blankChanged && len(in.Inputs) == 0
	default:
		if sent {
			in.touched = ctyval.CleanText(text) != ctyval.CleanText(in.Text)
			in.Text = text
		}
		in.touched = in.touched || blankChanged && ctyval.CleanText(in.Text) == ""
	}
	return in
}

// canShow reports whether the field's own control can show a value, which a person may have written by hand.
func (f Field) canShow(v cty.Value) bool {
	ty := f.variable.Type
	switch {
	case !isSet(v) || f.Control == LiteralControl:
		return true
	case ty.IsPrimitiveType() || v.Type().IsPrimitiveType():
		_, fits := ctyval.Known(v, ty)
		return fits
	case ctyval.IsKeyed(v.Type()) != ctyval.IsKeyed(ty):
		return false
	case f.Control == GroupControl:
		for name := range v.AsValueMap() {
			if !ty.HasAttribute(name) {
				return false
			}
		}
		return true
	case f.Control == LinesControl:
		return true
	}
	if v.LengthInt() > MaxRows/3 || slices.ContainsFunc(v.AsValueSlice(), cty.Value.IsNull) {
		return false
	}
	return f.rowCount(v) <= maxAllRows/3
}

// rowCount is the most rows that the field needs for a value, with those inside them.
func (f Field) rowCount(v cty.Value) (rows int) {
	if !f.hasInnerControls() || v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	for key, element := range v.Elements() {
		part, _, err := f.part(key, ctyval.IsKeyed(v.Type()))
		if err == nil {
			rows += part.rowCount(element)
		}
		if f.Control == RowsControl {
			rows++
		}
	}
	return rows
}

// startBlank returns the blank that the given value is. For a value that is no blank it is the natural one.
func (in *Input) startBlank(shown cty.Value) Blank {
	natural := in.Blanks[0]
	switch {
	case in.given == cty.NilVal || !in.showsNothingFor(shown):
		return natural
	case in.given.IsNull() && slices.Contains(in.Blanks, Null):
		return Null
	case !in.given.IsNull() && slices.Contains(in.Blanks, Empty):
		return Empty
	}
	return natural
}

// showsNothingFor reports whether the control is empty while it shows v.
func (in *Input) showsNothingFor(v cty.Value) bool {
	if in.Control == RowsControl && isSet(v) {
		return v.LengthInt() == 0
	}
	return in.text(v) == ""
}

// possibleBlanks lists the meanings that differ for the engine, the natural one first. Clearing a text or a list that
// has a default asks for an empty one. A field that form.hcl describes has only the natural one.
func (in *Input) possibleBlanks() []Blank {
	v := in.variable
	hasDefault := isSet(v.Default)
	isFreeText := v.Type == cty.String && in.Control != ChoiceControl
	canBeEmpty := isFreeText || in.Control == LinesControl || in.Control == RowsControl
	var list []Blank
	switch {
	case !canBeEmpty || hasDefault && in.showsNothingFor(v.Default):
		list = []Blank{LeftOut}
	case hasDefault:
		list = []Blank{Empty, LeftOut}
	case v.Required() && in.Control == RowsControl:
		list = []Blank{Empty}
	default:
		list = []Blank{LeftOut, Empty}
	}
	nullDiffers := v.Nullable && (hasDefault || v.Required())
	if nullDiffers && in.Control != SwitchControl && in.Control != GroupControl {
		list = append(list, Null)
	}
	if in.block.Name != "" {
		return list[:1]
	}
	return list
}

// lacksValue reports whether the input is required and starts from nothing.
func (in *Input) lacksValue() bool { return in.Required && in.given == cty.NilVal }

// addAttributes opens or closes a group, and gives an open one an input for each attribute.
func (in *Input) addAttributes(shown cty.Value, typed Typed, rowPrefix string) {
	wasOpen := isSet(shown) || in.lacksValue()
	in.Closable = !in.Required && (in.variable.Nullable || in.variable.Default.IsNull())
	if shape, sent := typed[in.Key+ShapeSuffix]; sent && (in.Closable || !wasOpen) {
		in.Open = shape != ""
	} else {
		in.Open = wasOpen || typed.hasInside(in.Key)
	}
	in.touched = in.Open != wasOpen || in.lacksValue()
	if !in.Open {
		return
	}
	var parts map[string]cty.Value
	if isSet(shown) {
		parts = shown.AsValueMap()
	}
	for _, field := range in.Fields {
		part := field.input(in.Key+"."+field.Name, parts[field.Name], typed, rowPrefix)
		in.Inputs = append(in.Inputs, part)
		in.touched = in.touched || part.touched
	}
}

// addRows gives a collection an input for each row that was sent, or else for each element of its value.
func (in *Input) addRows(shown cty.Value, typed Typed, rowPrefix string) {
	keys, elements := map[string]cty.Value{}, map[string]cty.Value{}
	var startIDs []string
	if isSet(shown) {
		for key, element := range shown.Elements() {
			id := rowPrefix + strconv.Itoa(len(startIDs))
			startIDs = append(startIDs, id)
			keys[id], elements[id] = key, element
		}
	}
	ids := startIDs
	if shape, sent := typed[in.Key+ShapeSuffix]; sent {
		ids = strings.Fields(shape)
	}
	in.touched = !slices.Equal(ids, startIDs) || in.lacksValue()
	for _, id := range ids {
		row := in.Element.input(in.Key+"."+id, elements[id], typed, rowPrefix)
		if in.Keyed() {
			row.RowKey = new(keyField.input(row.Key+keySuffix, keys[id], typed, rowPrefix))
			in.touched = in.touched || row.RowKey.touched
		}
		in.Inputs = append(in.Inputs, row)
		in.touched = in.touched || row.touched
	}
}

// keyField is the key of a map's row.
var keyField = Field{
	Label: "Key", Control: TextControl, Required: true, variable: &tfmodule.Variable{Type: cty.String}, block: fieldBlock{Name: "key"},
}

// Shape is the text of the control with ShapeSuffix.
func (in Input) Shape() string {
	if in.Control == GroupControl && in.Open {
		return openGroup
	}
	var ids []string
	for _, row := range in.Inputs {
		ids = append(ids, strings.TrimPrefix(row.Key, in.Key+"."))
	}
	return strings.Join(ids, " ")
}

// Touched reports whether it differs from the value that it starts from.
func (in Input) Touched() bool { return in.touched }

// Walk calls see with the input and with each one inside it.
func (in Input) Walk(see func(Input)) {
	see(in)
	if in.RowKey != nil {
		see(*in.RowKey)
	}
	for _, inner := range in.Inputs {
		inner.Walk(see)
	}
}

// Sent returns what a browser sends for these inputs.
func Sent(inputs ...Input) Typed {
	typed := Typed{}
	for _, top := range inputs {
		top.Walk(func(in Input) {
			if len(in.Blanks) > 1 {
				typed[in.Key+BlankSuffix] = string(in.Blank)
			}
			if in.hasInnerControls() {
				typed[in.Key+ShapeSuffix] = in.Shape()
			} else {
				typed[in.Key] = in.Text
			}
		})
	}
	return typed
}
