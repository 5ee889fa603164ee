package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

const approverAdvice = "Have them sign in. If they have, compare the groups on their profile pages with sutler.hcl."

// signedInApprovers compares an environment's require blocks with the people who have signed in.
type signedInApprovers struct {
	signInCheck
	environment *settings.Environment
	actors      []access.Actor
}

// approvers checks that enough people have signed in to meet each require block of the environment.
func (c signInCheck) approvers(e *settings.Environment) {
	if len(c.users) == 0 || len(e.Requires) == 0 {
		return
	}
	check := signedInApprovers{signInCheck: c, environment: e}
	for _, u := range c.users {
		a, _ := access.Resolve(u, c.catalog)
		check.actors = append(check.actors, a)
	}
	cases := casesIn(c.catalog, e)
	for _, q := range e.Requires {
		teams := teamsCovered(cases, q)
		switch {
		case len(teams) == 0: // The check of sutler.hcl reports that.
		case q.TeamLeads:
			check.leads(q, teams)
		default:
			check.report(q, "", check.count(roleOf(e, q, "")))
		}
	}
	check.sharedPeople(cases)
}

func (c signedInApprovers) count(role string) (n int) {
	for _, a := range c.actors {
		if slices.Contains(a.Roles(), role) {
			n++
		}
	}
	return n
}

// leads makes one finding for the teams that stand alike. It leaves out a team of which nobody has signed in, since that makes
// no request yet, and one without leads, which the check of sutler.hcl reports.
func (c signedInApprovers) leads(q *settings.Require, teams []string) {
	byCount := make([][]string, q.Count+1)
	for _, team := range teams {
		if c.catalog.HasLeads(team) && c.count(request.RoleMembers(team)) > 0 {
			n := min(c.count(request.RoleLeads(team)), q.Count)
			byCount[n] = append(byCount[n], team)
		}
	}
	for n, alike := range byCount {
		if alike != nil {
			c.report(q, " from the leads of "+teamNames(alike), n)
		}
	}
}

func (c signedInApprovers) report(q *settings.Require, from string, signedIn int) {
	what := fmt.Sprintf("In %s, require %q needs %s%s", c.environment.Name, q.Name, english.Plural(q.Count, "approval", ""), from)
	switch {
	case signedIn == 0:
		c.Fail(requirementsTopic, what+", and nobody who has signed in may give one.", approverAdvice)
	case signedIn < q.Count:
		c.Warn(requirementsTopic, fmt.Sprintf("%s, and only %d of those who have signed in may give one.", what, signedIn), approverAdvice)
	default:
		c.OK(requirementsTopic, "%s, and %d or more of those who have signed in may give one.", what, q.Count)
	}
}

// sharedPeople warns of requirements for each of which enough people have signed in, if they are the same people.
func (c signedInApprovers) sharedPeople(cases []requestCase) {
	var reported []string
	for _, one := range cases {
		var people [][]string
		for _, a := range c.actors {
			people = append(people, a.RolesOn(one.resource))
		}
		tallies := slices.DeleteFunc(one.tallies(c.environment), func(t request.Tally) bool {
			return competing([]request.Tally{t}, people) != nil
		})
		names := competing(tallies, people)
		if key := strings.Join(names, " "); names != nil && !slices.Contains(reported, key) {
			reported = append(reported, key)
			c.Warn(requirementsTopic, fmt.Sprintf("In %s, too few different people have signed in to meet the requirements %s together. "+
				"One person meets only one requirement.", c.environment.Name, english.WordSeries(names, "and")), approverAdvice)
		}
	}
}
