package formviews

import (
	"cmp"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
)

func (in input) secretPlaceholder() string {
	if in.Stored {
		return "A secret is stored"
	}
	return cmp.Or(in.Placeholder, " ")
}

// secretHelp goes before the description of a secret field.
func (in input) secretHelp() string {
	switch {
	case in.Dropped:
		return "Enter it again. Sutler does not send a secret back to the page."
	case in.Stored:
		return "Leave this blank to keep the stored secret, or enter a new one."
	}
	return "This is a secret. Sutler stores it encrypted, and never shows it again."
}

func secretBlankLabel(blank forms.Blank) string {
	if blank == forms.Null {
		return "remove the stored secret"
	}
	return "keep the stored secret"
}

// keptNote says what a refused form still holds.
func (v *Form) keptNote() string {
	if slices.ContainsFunc(v.valueInputs(), func(in input) bool { return in.Dropped }) {
		return "What you typed is still here, except for secrets. Enter those again."
	}
	return "What you typed is still here."
}
