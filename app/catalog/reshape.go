package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Move is a press on one of a form's own buttons: one of these, followed by a control's name or a preset's.
type Move string

// The moves.
const (
	AddMove    Move = "add:"
	RemoveMove Move = "remove:"
	PresetMove Move = "preset:"
)

// newRow starts the ID of a row that the value did not have.
const newRow = "n"

// Reshape returns what the form holds after a move, and the name of the control to go on at. A move that no longer
// fits the form changes nothing.
func (f *Form) Reshape(base tfvars.Values, typed Typed, move Move) (Typed, string) {
	inputs, focus := f.Inputs(base, typed), ""
	typed = Sent(inputs...)
	for _, top := range inputs {
		top.Walk(func(in Input) {
			ids, shape := strings.Fields(in.Shape()), in.Key+ShapeSuffix
			row, inside := strings.CutPrefix(string(move), string(RemoveMove)+in.Key+".")
			switch add := move == AddMove+Move(in.Key); {
			case in.Control == GroupControl && add:
				typed[shape], focus = "set", in.Key
			case in.Control == GroupControl && move == RemoveMove+Move(in.Key) && in.Closable:
				typed[shape], focus = "", in.Key
			case in.Control == RowsControl && add:
				n := len(ids)
				for slices.Contains(ids, newRow+strconv.Itoa(n)) {
					n++
				}
				id := newRow + strconv.Itoa(n)
				typed[shape], focus = strings.Join(append(ids, id), " "), in.Key+"."+id
			case in.Control == RowsControl && inside && slices.Contains(ids, row):
				typed[shape], focus = strings.Join(slices.DeleteFunc(ids, func(id string) bool { return id == row }), " "), in.Key
			}
		})
	}
	if name, chosen := strings.CutPrefix(string(move), string(PresetMove)); chosen {
		f.fillIn(typed, name)
	}
	return Sent(f.Inputs(base, typed)...), focus
}

// fillIn types a preset's values, as far as this form takes them.
func (f *Form) fillIn(typed Typed, preset string) {
	for _, p := range f.Kind.form.Presets {
		for name, value := range p.values() {
			if field := f.field(name); p.Name == preset && field != nil && !f.locks(*field) {
				maps.DeleteFunc(typed, func(key, _ string) bool { return fieldOf(key) == name })
				maps.Copy(typed, Sent(field.input(name, value, nil, newRow)))
			}
		}
	}
}
