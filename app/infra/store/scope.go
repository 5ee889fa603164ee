package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Scope is the resources, and their requests, that a query may return. The zero Scope matches nothing.
type Scope struct {
	All   bool
	Teams []string
	Areas []settings.Area
	// Roles add the requests that have one of them in their audience. They add no resource.
	Roles []string
}

// condition returns SQL that is true within the scope. column is the one that holds ENV/TEAM/KIND/NAME.
func (sc Scope) condition(c *conditions, column string) string {
	if sc.whole() {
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
				way := column + " LIKE " + c.opaque(environment+"/%/"+kind+"/%", "TEXT")
				if area.Teams != nil {
					way += " AND " + among(c, "team", area.Teams)
				}
				ways = append(ways, way)
			}
		}
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}

func (sc Scope) whole() bool { return sc.All || slices.ContainsFunc(sc.Areas, settings.Area.Whole) }

// requestCondition is condition for a table of requests, or of what belongs to them. column is the one that holds the request's ID.
func (sc Scope) requestCondition(c *conditions, column string) string {
	condition := sc.condition(c, "resource_id")
	if sc.whole() || len(sc.Roles) == 0 {
		return condition
	}
	return "(" + condition + " OR " + column + " IN (SELECT request_id FROM request_audience WHERE " + among(c, "role", sc.Roles) + "))"
}

// withoutIdleRoles returns the scope without its roles if no request has one of them in its audience, as in most companies.
// The condition on the audience would keep PostgreSQL from using the index of a team's requests.
func (s *Store) withoutIdleRoles(ctx context.Context, sc Scope) (Scope, error) {
	if sc.whole() || len(sc.Roles) == 0 {
		return sc, nil
	}
	var c conditions
	c.add(among(&c, "role", sc.Roles))
	err := s.findRow(ctx, "SELECT 1 FROM request_audience"+c.where()+" LIMIT 1", c.args...)
	if errors.Is(err, ErrNotFound) {
		sc.Roles = nil
		return sc, nil
	}
	return sc, wrap(err, "look for requests that ask one of %d roles", len(sc.Roles))
}

// saveAudience makes the request's audience searchable. It only ever grows.
func saveAudience(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	for _, role := range r.Audience {
		_, err := tx.ExecContext(ctx, `INSERT INTO request_audience (role, request_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, role, r.ID)
		if err != nil {
			return err
		}
	}
	return nil
}
