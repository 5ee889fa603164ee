package ui

import (
	"strings"
	"testing"
)

func TestALogLineKeepsItsColoursAndLosesEveryOtherEscape(t *testing.T) {
	for line, want := range map[string]string{
		"a \x1b[1;31mb\x1b[0m c":          "busy(a )bad(b)busy( c)",
		"\x1b[32ma\x1b[1mb\x1b[mc":        "good(a)good(b)busy(c)",
		"\x1b[2K\x1b[31Aa\x1b[38;5;31mb":  "busy(a)busy(b)",
		"<b>[31m is no escape without it": "busy(<b>[31m is no escape without it)",
	} {
		var got strings.Builder
		for _, part := range colour(line, Busy) {
			if part.text != "" {
				got.WriteString(string(part.tone) + "(" + part.text + ")")
			}
		}
		if got.String() != want {
			t.Errorf("%q gives %s, want %s", line, &got, want)
		}
	}
}
