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

// WriteOnlyField is the hidden input with which a form names each of its inputs that takes a secret.
const WriteOnlyField = "write_only"

// lostSecret reports that a secret was posted, which no page may repeat.
func (u Unsent) lostSecret() bool {
	return slices.ContainsFunc(u.Fields[WriteOnlyField], func(name string) bool { return u.Fields.Get(name) != "" })
}

// fields lists what was posted, apart from secrets and from the CSRF token, which belongs to a sign-in.
func (u Unsent) fields() []formField {
	var fields []formField
	for _, name := range slices.Sorted(maps.Keys(u.Fields)) {
		if name == "csrf" || slices.Contains(u.Fields[WriteOnlyField], name) {
			continue
		}
		for _, value := range u.Fields[name] {
			fields = append(fields, formField{name, value})
		}
	}
	if u.lostSecret() { // The form is then only shown again. Sent without the secret, it would keep an old one in silence.
		fields = append(fields, formField{"intent", "preview"}, formField{"layout", ""})
	}
	return fields
}
