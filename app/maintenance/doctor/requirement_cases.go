package doctor

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// requestCase is a request that a team could make, with the require blocks that are meant for it.
type requestCase struct {
	// resource has no name.
	resource request.ResourceID
	blocks   []*settings.Require
}

// casesIn lists, for each team and each kind that it is offered, the different sets of blocks that its requests can meet with.
func casesIn(c *catalog.Catalog, e *settings.Environment) []requestCase {
	var cases []requestCase
	for _, team := range c.Teams {
		for _, kind := range c.Kinds {
			id := request.ResourceID{Environment: e.Name, Team: team.Name, Kind: kind.Name}
			if !c.Withholds(id) {
				cases = append(cases, casesOf(e, id)...)
			}
		}
	}
	return cases
}

func casesOf(e *settings.Environment, id request.ResourceID) []requestCase {
	var targets []string
	for _, target := range e.TargetsFor(id.Team, id.Kind) {
		targets = append(targets, target.Name)
	}
	if targets == nil {
		targets = []string{""}
	}
	var cases []requestCase
	for _, target := range targets {
		for _, action := range request.Actions {
			if action == request.Delete && e.Deletion.Forbidden {
				continue
			}
			blocks := slices.DeleteFunc(slices.Clone(e.Requires), func(q *settings.Require) bool {
				return !q.Covers(id.Kind, target, action, id.Team)
			})
			if !slices.ContainsFunc(cases, func(known requestCase) bool { return slices.Equal(known.blocks, blocks) }) {
				cases = append(cases, requestCase{resource: id, blocks: blocks})
			}
		}
	}
	return cases
}

// withoutConditions keeps the blocks that hold whatever the values are.
func (one requestCase) withoutConditions() requestCase {
	one.blocks = slices.DeleteFunc(slices.Clone(one.blocks), func(q *settings.Require) bool { return q.When != nil })
	return one
}

// tallies are the case's requirements, the reviewers' among them, with no approval yet.
func (one requestCase) tallies(e *settings.Environment) []request.Tally {
	demands := request.Demands{Approvals: e.Rules.Approvals}
	for _, q := range one.blocks {
		role := roleOf(e, q, one.resource.Team)
		demands.Others = append(demands.Others, request.Requirement{Name: q.Name, Role: role, Count: q.Count, First: q.First})
	}
	return demands.Expected("", nil)
}

// roleOf is the role that a block asks about a team's request.
func roleOf(e *settings.Environment, q *settings.Require, team string) string {
	if q.TeamLeads {
		return request.RoleLeads(team)
	}
	return request.RoleApprovers(e.Name, q.Name)
}

// teamsCovered lists the teams that can make a request which the block is meant for.
func teamsCovered(cases []requestCase, q *settings.Require) []string {
	var teams []string
	for _, one := range cases {
		if slices.Contains(one.blocks, q) {
			teams = append(teams, one.resource.Team)
		}
	}
	return sortedSet(teams)
}

// competing returns the quoted names of as few requirements as these people cannot meet together, or nil if they can meet all.
// Each person is given as their roles.
func competing(tallies []request.Tally, people [][]string) []string {
	fallShort := func(some []request.Tally) bool {
		return slices.ContainsFunc(request.BestOutcome(some, people), func(t request.Tally) bool { return t.Missing() > 0 })
	}
	if !fallShort(tallies) {
		return nil
	}
	for i := len(tallies) - 1; i >= 0; i-- {
		if rest := slices.Delete(slices.Clone(tallies), i, i+1); fallShort(rest) {
			tallies = rest
		}
	}
	var names []string
	for _, t := range tallies {
		names = append(names, fmt.Sprintf("%q", t.Name))
	}
	return names
}
