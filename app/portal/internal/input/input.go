// Package input reads what people type into the portal's forms, apart from a module's values: notes, names and deadlines.
package input

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// MaxNote is the most characters that a reason, a comment or a ticket reference may have.
const MaxNote = 2000

// Problems collects what is wrong with a form, so that a person is told all of it at once.
type Problems []fault.Problem

// Add adds a complaint about one field.
func (p *Problems) Add(field, message string) {
	*p = append(*p, fault.Problem{Field: field, Message: message})
}

// Err returns the problems as one fault, or nil if there are none.
func (p *Problems) Err() error { return fault.Invalid(*p...) }

// Note returns a person's free text, trimmed and with Unix line ends, and adds what is wrong with it to problems.
func Note(field, text string, problems *Problems) string {
	text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	switch {
	case utf8.RuneCountInString(text) > MaxNote:
		problems.Add(field, fmt.Sprintf("Keep this to %d characters.", MaxNote))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, isUnprintable):
		problems.Add(field, "This text has an invisible control character, perhaps pasted from a terminal. Remove it, or type the text again.")
	}
	return text
}

func isUnprintable(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// RequiredNote is Note for a text that may not be blank.
func RequiredNote(field, text string, problems *Problems) string {
	text = Note(field, text, problems)
	if text == "" {
		problems.Add(field, "Say why, in a sentence or two.")
	}
	return text
}

// CleanResourceID forgives spaces, capitals and a full stop after the name. The result may still be invalid.
func CleanResourceID(id request.ResourceID) request.ResourceID {
	return request.ResourceID{
		Environment: request.CleanName(id.Environment),
		Team:        request.CleanName(id.Team),
		Kind:        request.CleanName(id.Kind),
		Name:        strings.TrimSuffix(request.CleanName(id.Name), "."),
	}
}
