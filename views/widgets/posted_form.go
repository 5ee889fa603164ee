package widgets

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// ShownAtField names the hidden field that tells one showing of a form from the next.
const ShownAtField = "shown_at"

// FormProblems say why a small form was refused.
type FormProblems []fault.Problem

// Of returns what is wrong with a field, or "".
func (p FormProblems) Of(field string) string {
	return slices.DeleteFunc(slices.Clone(p), func(problem fault.Problem) bool { return problem.Field != field }).text()
}

func (p FormProblems) text() string {
	var messages []string
	for _, problem := range p {
		messages = append(messages, problem.Message)
	}
	return strings.Join(messages, " ")
}

// Marks returns the attributes of a field's control, whose ID is id. The first field that is wrong gets the focus, which
// also scrolls it into view.
func (p FormProblems) Marks(field, id string) templ.OrderedAttributes {
	marks := templ.OrderedAttributes{{Key: "aria-describedby", Value: id + "-problem " + id + "-help"}}
	if p.Of(field) != "" {
		marks = append(marks, templ.OrderedAttributes{{Key: "aria-invalid", Value: "true"}, {Key: "autofocus", Value: true}}...)
	}
	return marks
}
