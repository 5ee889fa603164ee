package store

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/settings"
)

// Scope is the resources, and their requests, that a query may return. The zero Scope matches nothing.
type Scope struct {
	All   bool
	Teams []string
	Areas []settings.Area
}

// condition returns SQL that is true within the scope. column is the one that holds ENV/TEAM/KIND/NAME.
func (sc Scope) condition(c *conditions, column string) string {
	everything := func(a settings.Area) bool { return a.Environments == nil && a.Kinds == nil }
	if sc.All || slices.ContainsFunc(sc.Areas, everything) {
		return "TRUE"
	}
	orAny := func(only settings.Only) []string {
		if only == nil {
			return []string{"%"}
		}
		return only
	}
	ways := []string{among(c, "team", sc.Teams)}
	for _, area := range sc.Areas {
		for _, environment := range orAny(area.Environments) {
			for _, kind := range orAny(area.Kinds) {
				// No name holds a wildcard or a slash, so the three slashes pin each part in its place.
				ways = append(ways, column+" LIKE "+c.opaque(environment+"/%/"+kind+"/%", "TEXT"))
			}
		}
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}
