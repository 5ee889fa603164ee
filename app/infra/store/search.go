package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Search narrows a list of resources, or of their requests. Its zero fields narrow nothing.
type Search struct {
	// Text holds words, each of which has to occur.
	Text                    string
	Environment, Team, Kind string
	// KindTitles gives each kind's title by its name. A word of Text may also occur there. Titles can change with
	// every commit, so they are not stored.
	KindTitles map[string]string
	// Target is the one that a row has to be in. A row that records none is in it if ImpliedInTarget has its environment and its kind.
	Target          string
	ImpliedInTarget []request.ResourceID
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
		c.add(s.hasWord(c, column, word))
	}
	if s.Team != "" {
		c.add("team = " + c.bind(Fold(s.Team)))
	}
	if s.Target != "" {
		c.add(s.inTarget(c, column))
	}
	if s.Environment != "" || s.Kind != "" {
		environment := cmp.Or(escapeLike(Fold(s.Environment)), "%")
		kind := cmp.Or(escapeLike(Fold(s.Kind)), "%")
		c.add(like(c, column, environment+"/%/"+kind+"/%"))
	}
}

// inTarget returns SQL that is true for a row in the search's target.
func (s Search) inTarget(c *conditions, column string) string {
	ways := []string{like(c, "search", escapeLike(targetPrefix(Fold(s.Target)))+"%")}
	for _, id := range s.ImpliedInTarget {
		ofKind := like(c, column, escapeLike(id.Environment)+"/%/"+escapeLike(id.Kind)+"/%")
		ways = append(ways, "("+ofKind+" AND NOT "+like(c, "search", targetMark+"%")+")")
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}

// hasWord returns SQL that is true for a row with the word in its search text, or in the title of its kind.
func (s Search) hasWord(c *conditions, column, word string) string {
	ways := []string{like(c, "search", "%"+escapeLike(word)+"%")}
	for _, kind := range slices.Sorted(maps.Keys(s.KindTitles)) {
		inName := strings.Contains(kind, word) // The search text has the kind's name already.
		if !inName && strings.Contains(Fold(s.KindTitles[kind]), word) {
			ways = append(ways, like(c, column, "%/%/"+escapeLike(kind)+"/%"))
		}
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}
