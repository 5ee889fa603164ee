package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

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
	// Locked is true for a field that cannot be changed any more.
	Locked bool

	// given is the value that it starts from, or cty.NilVal. It stands unless touched.
	given   cty.Value
	touched bool
}

// Inputs lays what was typed over base. Without an answer, a control shows the value that it starts from.
func (f *Form) Inputs(base tfvars.Values, typed Typed) []Input {
	inputs := make([]Input, len(f.Fields))
	for i, field := range f.Fields {
		inputs[i] = field.input(field.Name, base[field.Name], typed, "")
		inputs[i].Locked = f.locks(field)
	}
	return inputs
}

// input makes the control of a field. The IDs of rows that given has start with mark.
func (f Field) input(key string, given cty.Value, typed Typed, mark string) Input {
	in, shown := Input{Field: f, Key: key, given: given}, f.variable.orDefault(given)
	text, sent := typed[key]
	switch in.Folded = f.Folded && given == cty.NilVal; {
	case !f.shows(shown), sent && (f.Control == GroupControl || f.Control == RowsControl):
		in.Control = LiteralControl
	case f.Control == SwitchControl && shown.IsNull():
		in.Control, in.Choices = ChoiceControl, yesOrNo
	}
	in.Text = in.text(shown)
	was := in.setBlank(shown, typed)
	switch in.Control {
	case GroupControl:
		in.group(shown, typed, mark)
	case RowsControl:
		in.rows(shown, typed, mark)
		in.touched = in.touched || len(in.Inputs) == 0 && in.Blank != was
	default:
		if sent {
			in.Text, in.touched = text, cleanTyping(text) != cleanTyping(in.Text)
		}
		in.touched = in.touched || cleanTyping(in.Text) == "" && in.Blank != was
	}
	return in
}

// shows reports whether the field's own control can show a value, which a person may have written by hand.
func (f Field) shows(v cty.Value) bool {
	switch {
	case v == cty.NilVal || v.IsNull() || f.Control == LiteralControl:
		return true
	case f.variable.typ.IsPrimitiveType() || v.Type().IsPrimitiveType():
		_, fits := known(v, f.variable.typ)
		return fits
	case isKeyed(v.Type()) != isKeyed(f.variable.typ):
		return false
	case f.Control == GroupControl:
		return !slices.ContainsFunc(slices.Collect(maps.Keys(v.AsValueMap())), func(name string) bool { return !f.variable.typ.HasAttribute(name) })
	case f.Control == LinesControl:
		return true
	}
	return v.LengthInt() <= MaxRows/3 && !slices.ContainsFunc(v.AsValueSlice(), cty.Value.IsNull) && f.rowCount(v) <= maxAllRows/3
}

// rowCount is the most rows that the field needs for a value, with those inside them.
func (f Field) rowCount(v cty.Value) (rows int) {
	if f.Control != RowsControl && f.Control != GroupControl || v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	for key, element := range v.Elements() {
		part, _, err := f.part(key, isKeyed(v.Type()))
		if err == nil {
			rows += part.rowCount(element)
		}
		if f.Control == RowsControl {
			rows++
		}
	}
	return rows
}

// setBlank returns the blank that the value it starts from is.
func (in *Input) setBlank(shown cty.Value, typed Typed) (was Blank) {
	in.Blanks = in.blanks()
	switch was = in.Blanks[0]; {
	case in.given == cty.NilVal || in.Text != "" && (in.Control != RowsControl || shown.LengthInt() > 0):
	case in.given.IsNull() && slices.Contains(in.Blanks, Null):
		was = Null
	case !in.given.IsNull() && slices.Contains(in.Blanks, Empty):
		was = Empty
	}
	if in.Blank = Blank(typed[in.Key+BlankSuffix]); !slices.Contains(in.Blanks, in.Blank) {
		in.Blank = was
	}
	return was
}

// blanks lists the meanings that differ for the engine, the natural one first. Clearing a text or a list that
// has a default asks for an empty one. A field that form.hcl describes has only the natural one.
func (in *Input) blanks() []Blank {
	v, list := in.variable, []Blank{LeftOut}
	hasDefault := !v.required() && !v.fallback.IsNull()
	emptyDefault := hasDefault && (in.text(v.fallback) == "" || in.Control == RowsControl && v.fallback.LengthInt() == 0)
	switch canBeEmpty := v.typ == cty.String && in.Control != ChoiceControl || in.Control == LinesControl || in.Control == RowsControl; {
	case !canBeEmpty || emptyDefault:
	case hasDefault:
		list = []Blank{Empty, LeftOut}
	case v.required() && in.Control == RowsControl:
		list = []Blank{Empty}
	default:
		list = append(list, Empty)
	}
	if v.nullable && (hasDefault || v.required()) && in.Control != SwitchControl && in.Control != GroupControl {
		list = append(list, Null)
	}
	if in.block.Name != "" {
		return list[:1]
	}
	return list
}

func (in *Input) group(shown cty.Value, typed Typed, mark string) {
	wasOpen := shown != cty.NilVal && !shown.IsNull() || in.Required && in.given == cty.NilVal
	in.Open, in.Closable = wasOpen, !in.Required && (in.variable.nullable || in.variable.fallback.IsNull())
	if shape, sent := typed[in.Key+ShapeSuffix]; sent && (in.Closable || !wasOpen) {
		in.Open = shape != ""
	} else if !wasOpen {
		in.Open = typed.reaches(in.Key)
	}
	if in.touched = in.Open != wasOpen || in.Required && in.given == cty.NilVal; !in.Open {
		return
	}
	var parts map[string]cty.Value
	if shown != cty.NilVal && !shown.IsNull() {
		parts = shown.AsValueMap()
	}
	for _, field := range in.Fields {
		part := field.input(in.Key+"."+field.Name, parts[field.Name], typed, mark)
		in.Inputs, in.touched = append(in.Inputs, part), in.touched || part.touched
	}
}

func (in *Input) rows(shown cty.Value, typed Typed, mark string) {
	keys, elements := map[string]cty.Value{}, map[string]cty.Value{}
	var were []string
	if shown != cty.NilVal && !shown.IsNull() {
		for key, element := range shown.Elements() {
			id := mark + strconv.Itoa(len(were))
			were, keys[id], elements[id] = append(were, id), key, element
		}
	}
	ids := were
	if shape, sent := typed[in.Key+ShapeSuffix]; sent {
		ids = strings.Fields(shape)
	}
	in.touched = !slices.Equal(ids, were) || in.Required && in.given == cty.NilVal
	for _, id := range ids {
		row := in.Element.input(in.Key+"."+id, elements[id], typed, mark)
		if in.Keyed() {
			row.RowKey = new(keyField.input(row.Key+keySuffix, keys[id], typed, mark))
			in.touched = in.touched || row.RowKey.touched
		}
		in.Inputs, in.touched = append(in.Inputs, row), in.touched || row.touched
	}
}

var keyField = Field{Label: "Key", Control: TextControl, Required: true, variable: &variable{typ: cty.String}, block: fieldBlock{Name: "key"}}

// Shape is the text of the control with ShapeSuffix.
func (in Input) Shape() string {
	if in.Control == GroupControl && in.Open {
		return "set"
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
	if see(in); in.RowKey != nil {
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
			if in.Control == GroupControl || in.Control == RowsControl {
				typed[in.Key+ShapeSuffix] = in.Shape()
			} else {
				typed[in.Key] = in.Text
			}
		})
	}
	return typed
}
