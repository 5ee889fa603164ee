package page

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// Unsent is a posted form that did not go through, for a reason that has nothing to do with what was typed.
type Unsent struct {
	// Target is the path and query that it was posted to.
	Target string
	Fields url.Values
}

// unsentTitle claims that nothing happened only where that is known. An internal error may come after the action.
func unsentTitle(status int) string {
	if status == http.StatusInternalServerError {
		return "Sutler cannot tell whether your form went through"
	}
	return "Your form did not go through"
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
