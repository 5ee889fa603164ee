// Package printable spells out control characters, with which a text could take over a terminal or cut a shell's variable short.
package printable

import (
	"fmt"
	"strings"
	"unicode"
)

// Text writes each control character as \u001b and the like. Tabs and line ends stay.
//
// That is JSON's own escape, so a JSON document still says the same afterwards.
func Text(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r' }
