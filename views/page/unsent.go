package page

import (
	"maps"
	"net/url"
	"slices"
)

// Unsent is a posted form that did not go through, for a reason that has nothing to do with what was typed.
type Unsent struct {
	// Target is the path and query that it was posted to.
	Target string
	Fields url.Values
}

type formField struct{ name, value string }

// fields lists what was posted, apart from the CSRF token, which belongs to a sign-in.
func (u Unsent) fields() []formField {
	var fields []formField
	for _, name := range slices.Sorted(maps.Keys(u.Fields)) {
		if name == "csrf" {
			continue
		}
		for _, value := range u.Fields[name] {
			fields = append(fields, formField{name, value})
		}
	}
	return fields
}
