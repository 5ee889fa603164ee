package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

const requirementsTopic = "requirements"

// requirements finds the approvals that nobody could give, going by sutler.hcl alone.
func (r *Report) requirements(c *catalog.Catalog) {
	for i := range c.Environments {
		check := requirementCheck{Report: r, catalog: c, environment: &c.Environments[i]}
		check.cases = casesIn(c, check.environment)
		check.unreviewedTeams()
		check.unreviewedSharedMaps()
		before := len(r.Findings)
		for _, q := range check.environment.Requires {
			check.block(q)
		}
		check.sharedAddresses()
		if n := len(check.environment.Requires); n > 0 && len(r.Findings) == before {
			r.OK(requirementsTopic, "In %s: sutler.hcl names enough people for %s.", check.environment.Name, english.Plural(n, "require block", ""))
		}
	}
}

// requirementCheck looks at one environment.
type requirementCheck struct {
	*Report
	catalog     *catalog.Catalog
	environment *settings.Environment
	cases       []requestCase
}

func (c requirementCheck) fail(finding, advice string) {
	c.Fail(requirementsTopic, "In "+c.environment.Name+": "+finding, advice)
}

func (c requirementCheck) warn(finding, advice string) {
	c.Warn(requirementsTopic, "In "+c.environment.Name+": "+finding, advice)
}

// unreviewedTeams reports the teams that the reviewers blocks leave out. A kind that nobody reviews for any team is left to the
// check of the people who have signed in.
func (c requirementCheck) unreviewedTeams() {
	var teams []string
	kinds := map[string][]string{}
	for _, one := range c.cases {
		id := one.resource
		forOtherTeams := func(block settings.Reviewers) bool {
			return block.Teams != nil && block.Environments.Allows(id.Environment) && block.Kinds.Allows(id.Kind)
		}
		if c.catalog.ReviewersOf(id).Empty() && slices.ContainsFunc(c.catalog.Reviewers, forOtherTeams) {
			teams, kinds[id.Team] = append(teams, id.Team), append(kinds[id.Team], id.Kind)
		}
	}
	for _, team := range sortedSet(teams) {
		c.fail(fmt.Sprintf("No reviewers block covers team %s for %s, so nobody can approve such a request.",
			team, english.WordSeries(sortedSet(kinds[team]), "or")),
			"Add the team to the teams of a reviewers block, or add a reviewers block without teams.")
	}
}

// unreviewedSharedMaps reports the shared maps whose reviewers are all limited by team, and so cannot accept unrelated changes.
func (c requirementCheck) unreviewedSharedMaps() {
	for _, shared := range c.catalog.SharedMaps() {
		blocks := slices.DeleteFunc(slices.Clone(c.catalog.Reviewers), func(block settings.Reviewers) bool {
			return !block.Environments.Allows(shared.Environment) || !block.Kinds.Allows(shared.Kind)
		})
		ofAllTeams := slices.ContainsFunc(blocks, func(block settings.Reviewers) bool { return block.Teams == nil })
		if shared.Environment == c.environment.Name && len(blocks) > 0 && !ofAllTeams {
			c.fail("Every reviewer of "+shared.Kind+" is limited to some teams, and that kind is a shared map. "+
				"So nobody can accept a plan that also changes other entries.", "Add a reviewers block without teams for this kind.")
		}
	}
}

// block checks one require block by itself.
func (c requirementCheck) block(q *settings.Require) {
	name := fmt.Sprintf("require %q", q.Name)
	teams := teamsCovered(c.cases, q)
	if len(teams) == 0 {
		c.warn(name+" matches no request, because none of its teams may make such a request here.",
			"Compare its kinds, teams, actions and targets with what the environment offers, or remove the block.")
		return
	}
	if unknown := c.catalog.UnknownVariables(c.environment.Name, q); len(unknown) > 0 {
		c.fail(fmt.Sprintf("The condition of %s reads %s, which none of its kinds has as a variable. So it cannot be decided, and holds.",
			name, english.WordSeries(unknown, "and")), "Correct the name in when.")
	}
	if q.TeamLeads {
		c.leads(name, q, teams)
	} else if n, bounded := countNamed(q.Approvers); bounded && n < q.Count {
		c.fail(fmt.Sprintf("%s needs %d approvals, and names only %s.", name, q.Count, countPeople(n)),
			"Name more people or a group, or lower count.")
	}
}

func (c requirementCheck) leads(name string, q *settings.Require, teams []string) {
	var none, tooFew, justEnough []string
	for _, team := range teams {
		switch n, bounded := countNamed(c.catalog.LeadsOf(team)); {
		case !bounded:
		case n == 0:
			none = append(none, team)
		case n < q.Count:
			tooFew = append(tooFew, team)
		case n == q.Count:
			justEnough = append(justEnough, team)
		}
	}
	if none != nil {
		c.fail(fmt.Sprintf("%s asks the team's leads, and there are none in %s.", name, teamNames(none)),
			"Add a leads block to each such team, or list the other teams under teams in the require block.")
	}
	if tooFew != nil {
		c.fail(fmt.Sprintf("%s needs %d approvals, and there are fewer leads than that in %s.", name, q.Count, teamNames(tooFew)),
			"Name more leads or a group, or lower count.")
	}
	if justEnough != nil {
		c.warn(fmt.Sprintf("%s needs every lead of %s. So a request that a lead writes or edits can never be approved.",
			name, teamNames(justEnough)), "Name one more lead, or have other members make the requests.")
	}
}

// sharedAddresses reports requirements that could each be met, and not together, since one person meets only one.
func (c requirementCheck) sharedAddresses() {
	var reported []string
	for _, one := range c.cases {
		certain := one.withoutConditions()
		names, report, doubt := c.competing(certain), c.fail, ""
		if names == nil {
			names, report, doubt = c.competing(one), c.warn, " That matters only if their conditions can hold for the same request."
		}
		key := strings.Join(names, " ")
		if names == nil || slices.Contains(reported, key) {
			continue
		}
		reported = append(reported, key)
		report(fmt.Sprintf("The requirements %s name too few different people for a request of team %s for %s. "+
			"One person meets only one requirement.%s", english.WordSeries(names, "and"), one.resource.Team, one.resource.Kind, doubt),
			"Name more people or a group in one of them.")
	}
}

// competing names the requirements that depend on the same addresses, if those are too few. It leaves out a requirement that
// cannot be met even alone, which has its own finding.
func (c requirementCheck) competing(one requestCase) []string {
	var tallies []request.Tally
	holders := map[string]settings.Members{}
	for _, t := range one.tallies(c.environment) {
		named := c.catalog.HoldersOf(t.Role, one.resource)
		if n, bounded := countNamed(named); bounded && n >= t.Count {
			tallies, holders[t.Role] = append(tallies, t), named
		}
	}
	return competing(tallies, settings.PossibleApprovers(holders))
}

// countNamed counts the different addresses. bounded is false if a group is named too, whose size is not known.
func countNamed(m settings.Members) (n int, bounded bool) {
	return len(sortedSet(m.Emails)), len(m.Groups) == 0
}

func teamNames(teams []string) string {
	return english.PluralWord(len(teams), "team", "") + " " + english.WordSeries(teams, "and")
}
