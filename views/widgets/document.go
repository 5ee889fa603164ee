package widgets

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/sutler-portal/sutler/app/core/plan"
)

// documents returns both sides of an attribute that holds a JSON document, such as a policy, indented for reading.
// A side that is not set is "". ok is false for any other attribute, and where indenting would hide the change.
func documents(attr plan.Attribute) (before, after string, ok bool) {
	before, after = indented(attr.Before), indented(attr.After)
	bothRead := (before == "") == (attr.Before == "") && (after == "") == (attr.After == "")
	return before, after, bothRead && before != after
}

// indented returns the JSON object inside a quoted string, or "". One with invisible characters is left in its escaped form.
func indented(quoted string) string {
	var text string
	var out bytes.Buffer
	if json.Unmarshal([]byte(quoted), &text) != nil || !strings.HasPrefix(text, `{"`) || json.Indent(&out, []byte(text), "", "  ") != nil {
		return ""
	}
	if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		return ""
	}
	return strings.TrimSpace(out.String()) + "\n"
}
