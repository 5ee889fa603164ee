package doctor

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// reviewerCount says how a kind's reviewers in an environment compare with the approvals that a request needs.
type reviewerCount struct {
	// tooFewNamed is true if sutler.hcl names no group, and fewer people than are needed.
	tooFewNamed bool
	signedIn    int
	// onlyWithRequester is true if those are enough only when the person who asks is counted too.
	onlyWithRequester bool
}

// approvals checks that enough reviewers have signed in to approve each kind that the environment offers.
func (c signInCheck) approvals(environment settings.Environment) {
	needed := environment.Rules.Approvals
	var counts []reviewerCount
	kinds := map[reviewerCount][]string{}
	for _, kind := range c.catalog.Kinds {
		for _, part := range c.countByTeam(request.ResourceID{Environment: environment.Name, Kind: kind.Name}, needed) {
			if kinds[part.count] == nil {
				counts = append(counts, part.count)
			}
			kinds[part.count] = append(kinds[part.count], part.name)
		}
	}
	for _, count := range counts {
		what := "A request in " + environment.Name
		if len(counts) > 1 {
			what = "A request for " + english.WordSeries(kinds[count], "or") + " in " + environment.Name
		}
		what += " needs " + english.Plural(needed, "approval", "")
		const advice = "Have the reviewers sign in. If they have, compare the groups on their profile pages with " +
			"the reviewers blocks in sutler.hcl."
		switch {
		case count.tooFewNamed:
			c.Fail("approvals", what+", and sutler.hcl does not name that many reviewers for it.", "Add a group or people to a reviewers block.")
		case len(c.users) == 0: // That has been reported.
		case count.signedIn == 0:
			c.Fail("approvals", what+", and nobody who has signed in may approve it.", advice)
		case count.signedIn < needed:
			c.Warn("approvals", fmt.Sprintf("%s, and only %d of those who have signed in may approve it.", what, count.signedIn), advice)
		case count.onlyWithRequester:
			c.Warn("approvals", what+". Nobody may approve their own request, and too few others who may approve it have signed in.",
				"Have another reviewer sign in, or a member of a team who is no reviewer.")
		default:
			c.OK("approvals", "%s, and %d or more of those who have signed in may approve it.", what, needed)
		}
	}
}

// kindCount is the count of the reviewers of a kind, or of one team's resources of that kind.
type kindCount struct {
	name  string
	count reviewerCount
}

// countByTeam counts a kind's reviewers for the teams that it is offered to. It names the teams only if they differ in that.
func (c signInCheck) countByTeam(id request.ResourceID, needed int) []kindCount {
	limited := slices.ContainsFunc(c.catalog.Reviewers, func(block settings.Reviewers) bool { return block.Teams != nil })
	var parts []kindCount
	for _, team := range c.catalog.Teams {
		id.Team = team.Name
		if !c.catalog.Withholds(id) && (limited || parts == nil) {
			parts = append(parts, kindCount{name: id.Kind + " of team " + team.Name, count: c.countReviewers(id, needed)})
		}
	}
	if parts == nil || slices.ContainsFunc(parts, func(part kindCount) bool { return part.count != parts[0].count }) {
		return parts
	}
	return []kindCount{{name: id.Kind, count: parts[0].count}}
}

// countReviewers stops counting at needed, so that the kinds with enough reviewers share one finding.
func (c signInCheck) countReviewers(id request.ResourceID, needed int) reviewerCount {
	if named := c.catalog.ReviewersOf(id); len(named.Groups) == 0 && len(named.Emails) < needed {
		return reviewerCount{tooFewNamed: true}
	}
	signedIn := c.countUsers(func(u access.User) bool {
		a, _ := access.Resolve(u, c.catalog)
		return a.Can(access.Review, id)
	})
	requesters := c.countUsers(func(u access.User) bool {
		a, _ := access.Resolve(u, c.catalog)
		return len(a.Teams) > 0
	})
	reviewingRequesters := c.countUsers(func(u access.User) bool {
		a, _ := access.Resolve(u, c.catalog)
		return len(a.Teams) > 0 && a.Can(access.Review, id)
	})
	onlyWithRequester := signedIn == needed && requesters > 0 && requesters == reviewingRequesters
	return reviewerCount{signedIn: min(signedIn, needed), onlyWithRequester: onlyWithRequester}
}
