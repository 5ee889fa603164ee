// Package access decides who may do what. It is the only place that does.
package access

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/request"
)

// User is someone who has signed in, as their identity provider described them.
type User struct {
	request.Person
	Issuer  string
	Subject string
	Groups  []string
}

// Actor is a user with the roles that their groups give them at this moment.
type Actor struct {
	request.Person
	Teams    []string
	Reviewer bool
	Admin    bool
}

// Resolve gives a user their roles under the catalog.
func Resolve(u User, c *catalog.Catalog) Actor {
	in := func(groups []string) bool {
		return slices.ContainsFunc(groups, func(g string) bool { return slices.Contains(u.Groups, g) })
	}
	a := Actor{Person: u.Person, Reviewer: in(c.ReviewerGroups), Admin: in(c.AdminGroups)}
	for _, team := range c.Teams {
		if in(team.Groups) {
			a.Teams = append(a.Teams, team.Name)
		}
	}
	return a
}

// Right is something that can be done to a team's requests and resources.
type Right int

// The rights.
const (
	// See covers requests, plans, logs, merge requests, resources and outputs.
	See Right = iota
	// Ask covers submitting and amending: choosing values.
	Ask
	// Withdraw covers cancelling and reverting.
	Withdraw
	// Retry covers asking for a new plan of the same values.
	Retry
	// Review covers approving, rejecting and pressing Apply.
	Review
)

// Platform reports whether the actor works for the platform team, and so sees every team.
func (a Actor) Platform() bool { return a.Reviewer || a.Admin }

// Can reports whether the actor has that right over the team.
func (a Actor) Can(right Right, team string) bool {
	member := slices.Contains(a.Teams, team)
	switch right {
	case See, Retry:
		return member || a.Platform()
	case Ask:
		return member
	case Withdraw:
		return member || a.Admin
	case Review:
		return a.Reviewer
	}
	return false
}

// Check is Can with a reason. Someone who may not see a thing is not told that it exists.
func (a Actor) Check(right Right, team string) error {
	switch {
	case a.Can(right, team):
		return nil
	case !a.Can(See, team):
		return ErrNotFound()
	case right == Review:
		return fault.Forbidden("Only a platform reviewer can do that.")
	default:
		return fault.Forbidden("Only a member of team %s can do that.", team)
	}
}

// ErrNotFound is the one answer for what does not exist and for what is another team's.
func ErrNotFound() error {
	return fault.NotFound("There is nothing here that you can see. It does not exist, or it belongs to another team.")
}
