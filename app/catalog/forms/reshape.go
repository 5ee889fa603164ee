package forms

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

// ApplyMove returns what the form holds after a move, and the name of the control to go on at. A move that no longer
// fits the form changes nothing.
func (f *Form) ApplyMove(base tfvars.Values, typed Typed, move Move) (Typed, string) {
	inputs := f.Inputs(base, typed)
	typed = Sent(inputs...)
	focus := ""
	for _, top := range inputs {
		top.Walk(func(in Input) {
			if shape, next, moved := in.shapeAfter(move); moved {
				typed[in.Key+ShapeSuffix], focus = shape, next
			}
		})
	}
	if name, chosen := strings.CutPrefix(string(move), string(PresetMove)); chosen {
		f.typePreset(typed, name)
	}
	return Sent(f.Inputs(base, typed)...), focus
}

// shapeAfter returns the input's Shape after a move, and the control to go on at. It reports false for a move that is not for it.
func (in Input) shapeAfter(move Move) (shape, focus string, moved bool) {
	add := move == AddMove+Move(in.Key)
	ids := strings.Fields(in.Shape())
	row, removesRow := strings.CutPrefix(string(move), string(RemoveMove)+in.Key+".")
	switch {
	case in.Control == GroupControl && add:
		return openGroup, in.Key, true
	case in.Control == GroupControl && move == RemoveMove+Move(in.Key) && in.Closable:
		return "", in.Key, true
	case in.Control == RowsControl && add:
		id := unusedRowID(ids)
		return strings.Join(append(ids, id), " "), in.Key + "." + id, true
	case in.Control == RowsControl && removesRow && slices.Contains(ids, row):
		return strings.Join(slices.DeleteFunc(ids, func(id string) bool { return id == row }), " "), in.Key, true
	}
	return "", "", false
}

func unusedRowID(ids []string) string {
	n := len(ids)
	for slices.Contains(ids, newRow+strconv.Itoa(n)) {
		n++
	}
	return newRow + strconv.Itoa(n)
}

// typePreset types a preset's values, as far as this form takes them.
func (f *Form) typePreset(typed Typed, name string) {
	for _, preset := range f.file.Presets {
		if preset.Name != name {
			continue
		}
		for name, value := range preset.values() {
			field := f.field(name)
			if field == nil || f.isLocked(*field) {
				continue
			}
			maps.DeleteFunc(typed, func(key, _ string) bool { return fieldOf(key) == name })
			maps.Copy(typed, Sent(field.input(name, value, nil, newRow)))
		}
	}
}
