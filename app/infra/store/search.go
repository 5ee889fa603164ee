package store

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Search narrows a list of resources, or of their requests. Its zero fields narrow nothing.
type Search struct {
	// Text holds words, each of which has to occur.
	Text                    string
	Environment, Team, Kind string
}

// Fold brings text to the form in which searches compare it. The databases fold only ASCII alike.
func Fold(parts ...string) string {
	return strings.ToLower(norm.NFKC.String(strings.ToValidUTF8(strings.ReplaceAll(strings.Join(parts, " "), "\x00", " "), " ")))
}

// literal keeps text from being read as a pattern by like.
var literal = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace

func like(c *conditions, column, pattern string) string {
	return column + " LIKE " + c.opaque(pattern, "TEXT") + " ESCAPE '!'"
}

// narrow takes the column that holds ENV/TEAM/KIND/NAME.
func (s Search) narrow(c *conditions, column string) {
	for word := range strings.FieldsSeq(Fold(s.Text)) {
		c.add(like(c, "search", "%"+literal(word)+"%"))
	}
	if s.Team != "" {
		c.add("team = " + c.bind(Fold(s.Team)))
	}
	if s.Environment != "" || s.Kind != "" {
		c.add(like(c, column, cmp.Or(literal(Fold(s.Environment)), "%")+"/%/"+cmp.Or(literal(Fold(s.Kind)), "%")+"/%"))
	}
}
