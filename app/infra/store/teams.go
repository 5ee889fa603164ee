package store

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
)

// OpenRequestsByTeam counts each team's open requests within the scope.
func (s *Store) OpenRequestsByTeam(ctx context.Context, scope Scope) (map[string]int, error) {
	var c conditions
	c.add(scope.condition(&c, "resource_id"))
	c.add("is_open = 1")
	teams, err := collect(ctx, s.read, scanOne[string], "SELECT team FROM requests"+c.where(), c.args...)
	counts := map[string]int{}
	for _, team := range teams {
		counts[team]++
	}
	return counts, wrap(err, "count the open requests")
}

// FormerAddresses lists the addresses that a resource had before it was transferred.
func (s *Store) FormerAddresses(ctx context.Context, id request.ResourceID) ([]string, error) {
	addresses, err := collect(ctx, s.read, scanOne[string],
		`SELECT address FROM former_addresses WHERE resource_id = $1 ORDER BY address`, id.String())
	return addresses, wrap(err, "list the former addresses of %s", id)
}

// IsDestination reports whether an open request is about to transfer a resource to that address.
func (s *Store) IsDestination(ctx context.Context, id request.ResourceID) (bool, error) {
	found, err := collect(ctx, s.read, scanOne[int], openDestination, id.String())
	return len(found) > 0, wrap(err, "look for a transfer to %s", id)
}
