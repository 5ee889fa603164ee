package store

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// linkRow is a row of the table links. Its Link leads to where the target is now, also after a transfer.
type linkRow struct {
	request.User
	taken json.RawMessage
}

func scanLinkRow(row scanner) (l linkRow, err error) {
	var user, target, taken string
	var stale int
	if err := row.Scan(&user, &l.Request, &l.Link.Field, &target, &l.Link.Output, &taken, &stale); err != nil {
		return l, err
	}
	l.taken, l.Stale = json.RawMessage(taken), stale == 1
	l.ID, err = request.ParseResourceID(user)
	if err != nil {
		return l, err
	}
	l.Link.To, err = request.ParseResourceID(target)
	return l, err
}

const selectLinks = `SELECT user_id, request_id, field, target_id, output, taken, stale FROM links`

func linksFrom(ctx context.Context, q querier, user request.ResourceID) ([]linkRow, error) {
	return collect(ctx, q, scanLinkRow, selectLinks+` WHERE user_id = $1 ORDER BY request_id, field`, user.String())
}

func linksTo(ctx context.Context, q querier, target request.ResourceID) ([]linkRow, error) {
	return collect(ctx, q, scanLinkRow, selectLinks+` WHERE target_id = $1 ORDER BY user_id, request_id, field`, target.String())
}

// distinctUsers leaves out a request's link that its resource has already. The applied rows have to come first.
func distinctUsers(rows []linkRow) []request.User {
	type edge struct {
		user request.ResourceID
		link request.Link
	}
	var users []request.User
	seen := map[edge]bool{}
	for _, row := range rows {
		if e := (edge{row.ID, row.Link}); !seen[e] {
			seen[e] = true
			users = append(users, row.User)
		}
	}
	return users
}

// Users lists what uses the resource's outputs, and what open requests are about to make do so.
func (s *Store) Users(ctx context.Context, id request.ResourceID) ([]request.User, error) {
	rows, err := linksTo(ctx, s.read, id)
	return distinctUsers(rows), wrap(err, "list what uses %s", id)
}

// Uses lists the links of a resource, and those that its open request adds.
func (s *Store) Uses(ctx context.Context, id request.ResourceID) ([]request.User, error) {
	rows, err := linksFrom(ctx, s.read, id)
	return distinctUsers(rows), wrap(err, "list what %s uses", id)
}

// Usage sorts the users of a resource by whether they are on their way out.
type Usage struct {
	// Leaving have an open request that ends them, and Staying are the others.
	Staying, Leaving []request.ResourceID
}

// Usage says what keeps a resource from being deleted or forgotten.
func (s *Store) Usage(ctx context.Context, id request.ResourceID) (Usage, error) {
	usage, err := usageOf(ctx, s.read, id)
	return usage, wrap(err, "list what uses %s", id)
}

func usageOf(ctx context.Context, q querier, id request.ResourceID) (Usage, error) {
	rows, err := linksTo(ctx, q, id)
	if err != nil {
		return Usage{}, err
	}
	var usage Usage
	for _, user := range request.UserIDs(distinctUsers(rows)) {
		open, err := openRequestOf(ctx, q, user)
		if err != nil {
			return Usage{}, err
		}
		if open != nil && open.Current.Destroys() {
			usage.Leaving = append(usage.Leaving, user)
		} else {
			usage.Staying = append(usage.Staying, user)
		}
	}
	return usage, nil
}

// openRequestOf is nil if the resource has none.
func openRequestOf(ctx context.Context, q querier, id request.ResourceID) (*request.Request, error) {
	open, err := collect(ctx, q, scanRequest, `SELECT facts, version FROM requests WHERE resource_id = $1 AND is_open = 1`, id.String())
	if err != nil || len(open) == 0 {
		return nil, err
	}
	return &open[0], nil
}

// Target is the resource that a link leads to.
type Target struct {
	// ID is where it is now. That is not the link's address after a transfer.
	ID request.ResourceID
	// Resource is nil unless it has been applied, and Open is nil unless it has an open request.
	Resource *request.Resource
	Open     *request.Request
}

// Coming reports that the target does not exist, and that an open request is about to make it.
func (t Target) Coming() bool { return t.Resource == nil && t.Open != nil && !t.Leaving() }

// Leaving reports that an open request is about to end the target.
func (t Target) Leaving() bool { return t.Open != nil && t.Open.Current.Destroys() }

// Target looks up what is at an address, or was transferred from there.
func (s *Store) Target(ctx context.Context, address request.ResourceID) (Target, error) {
	target, err := findTarget(ctx, s.read, address)
	return target, wrap(err, "look up %s", address)
}

// findTarget reads the open request first. One that is published in between is then found as a resource.
func findTarget(ctx context.Context, q querier, address request.ResourceID) (t Target, err error) {
	t.ID, err = presentAddress(ctx, q, address)
	if err != nil {
		return t, err
	}
	t.Open, err = openRequestOf(ctx, q, t.ID)
	if err != nil {
		return t, err
	}
	found, err := collect(ctx, q, scanJSON[request.Resource], `SELECT facts FROM resources WHERE id = $1`, t.ID.String())
	if len(found) > 0 {
		t.Resource = &found[0]
	}
	return t, err
}

func presentAddress(ctx context.Context, q querier, address request.ResourceID) (request.ResourceID, error) {
	moved, err := collect(ctx, q, scanOne[string], `SELECT resource_id FROM former_addresses WHERE address = $1`, address.String())
	if err != nil || len(moved) == 0 {
		return address, err
	}
	return request.ParseResourceID(moved[0])
}

// Reaches reports whether from is to, or uses it, directly or through other resources.
func (s *Store) Reaches(ctx context.Context, from, to request.ResourceID) (bool, error) {
	found, err := reaches(ctx, s.read, from, to)
	return found, wrap(err, "follow the links of %s", from)
}

func reaches(ctx context.Context, q querier, from, to request.ResourceID) (bool, error) {
	seen := map[request.ResourceID]bool{from: true}
	for queue := []request.ResourceID{from}; len(queue) > 0; queue = queue[1:] {
		rows, err := linksFrom(ctx, q, queue[0])
		if err != nil || queue[0] == to {
			return err == nil, err
		}
		for _, row := range rows {
			if !seen[row.Link.To] {
				seen[row.Link.To] = true
				queue = append(queue, row.Link.To)
			}
		}
	}
	return false, nil
}

// ResourcesLike lists the resources of like's kind in like's environment whose name has that text in it. Those of like's team come
// first, and the others only with anyTeam.
func (s *Store) ResourcesLike(
	ctx context.Context, like request.ResourceID, anyTeam bool, text string, limit int,
) ([]request.Resource, error) {
	var c conditions
	search := Search{Environment: like.Environment, Kind: like.Kind, Team: like.Team}
	if anyTeam {
		search.Team = ""
	}
	search.narrow(&c, "id")
	// Only the address is searched. The column search also has the outputs, which another team must not be able to guess at.
	if text != "" && !request.ValidName(strings.Trim(text, "-")) {
		return nil, nil
	}
	c.add("id LIKE " + c.bind("%/"+like.Kind+"/%"+text+"%"))
	order := " ORDER BY CASE WHEN team = " + c.bind(like.Team) + " THEN 0 ELSE 1 END, id"
	query := "SELECT facts FROM resources" + c.where() + order + c.limit(limit)
	list, err := collect(ctx, s.read, scanJSON[request.Resource], query, c.args...)
	return list, wrap(err, "list the resources of kind %s", like.Kind)
}
