package forms

import (
	"maps"
	"slices"
)

// Without returns the answers without those to some fields.
func (t Typed) Without(fields []string) Typed {
	rest := Typed{}
	maps.Copy(rest, t)
	maps.DeleteFunc(rest, func(key, _ string) bool { return slices.Contains(fields, fieldOf(key)) })
	return rest
}
