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

// Fold joins texts and brings them to the form in which searches compare them. The two databases fold case alike only for ASCII.
func Fold(parts ...string) string {
	text := strings.Join(parts, " ")
	text = strings.ReplaceAll(text, "\x00", " ") // PostgreSQL stores neither a NUL nor invalid UTF-8.
	text = strings.ToValidUTF8(text, " ")
	return strings.ToLower(norm.NFKC.String(text))
}

// escapeLike keeps text from being read as a pattern by like.
var escapeLike = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace

func like(c *conditions, column, pattern string) string {
	return column + " LIKE " + c.opaque(pattern, "TEXT") + " ESCAPE '!'"
}

// narrow adds the search's conditions to c. column is the one that holds ENV/TEAM/KIND/NAME.
func (s Search) narrow(c *conditions, column string) {
	for word := range strings.FieldsSeq(Fold(s.Text)) {
		c.add(like(c, "search", "%"+escapeLike(word)+"%"))
	}
	if s.Team != "" {
		c.add("team = " + c.bind(Fold(s.Team)))
	}
	if s.Environment != "" || s.Kind != "" {
		environment := cmp.Or(escapeLike(Fold(s.Environment)), "%")
		kind := cmp.Or(escapeLike(Fold(s.Kind)), "%")
		c.add(like(c, column, environment+"/%/"+kind+"/%"))
	}
}
