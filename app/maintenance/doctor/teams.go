package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/platform"
)

// teams checks the values in the teams' blocks, and that resources can move from one team to another.
func (r *Report) teams(repo *platform.Snapshot) {
	r.unusedTeamValues(repo.Catalog)
	for _, kind := range repo.Catalog.Kinds {
		if kind.TakesTeamValues() {
			r.teamValuesOf(repo, kind)
		}
		names := kind.NamesChangingWithTeam()
		if len(names) > 0 && len(repo.Catalog.Teams) > 1 {
			r.Warn("kind "+kind.Name,
				fmt.Sprintf("Its resources cannot be transferred to another team, because the unique name %q is made from var.team.", names[0]),
				"Declare the variable original_team in "+kind.Dir+", with the default null, "+
					"and make each real name from coalesce(var.original_team, var.team).")
		}
	}
}

// maxTypingErrors is how far a name may be from a variable's to count as a misspelling of it.
const maxTypingErrors = 2

// unusedTeamValues finds the values that no module takes. One that resembles no variable may be left from a kind that was removed,
// and so is no fault.
func (r *Report) unusedTeamValues(c *catalog.Catalog) {
	declared, complete := c.ModuleVariables()
	if !complete {
		return // The broken module has been reported, and may be the one.
	}
	teamsOf := map[string][]string{}
	for _, team := range c.Teams {
		for _, name := range team.Values.Names() {
			if !slices.Contains(declared, name) {
				teamsOf[name] = append(teamsOf[name], team.Name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(teamsOf)) {
		finding := fmt.Sprintf("sutler.hcl sets %s for %s, but no kind's module declares that variable.", name, nameTeams(teamsOf[name]))
		similar := slices.IndexFunc(declared, func(variable string) bool {
			return levenshtein.Distance(strings.ToLower(name), strings.ToLower(variable), nil) <= maxTypingErrors
		})
		if similar >= 0 {
			r.Fail("team values", finding, "Check its spelling. Did you mean "+declared[similar]+"?")
			continue
		}
		advice := "Check its spelling, or remove it."
		if len(c.SharedMaps()) > 0 {
			advice += " A team's values do not reach the root module of a shared map."
		}
		r.Warn("team values", finding, advice)
	}
}

// teamFinding is something that is wrong with the values of one or more teams, in one place.
type teamFinding struct {
	fault        bool
	text, advice string
}

// teamValuesOf tries the kind's form for each team, in each environment and target. Teams with the same finding share a line.
func (r *Report) teamValuesOf(repo *platform.Snapshot, kind *catalog.Kind) {
	for _, environment := range repo.Catalog.Environments {
		for _, target := range targetNames(&environment, kind.Name) {
			r.teamValuesIn(repo, request.ResourceID{Environment: environment.Name, Kind: kind.Name, Name: "a"}, target)
		}
	}
}

func (r *Report) teamValuesIn(repo *platform.Snapshot, like request.ResourceID, target string) {
	c := repo.Catalog
	at := layout.Slot(like)
	at.Target = target
	if _, err := repo.Form(like, at); err != nil {
		return // That is not about a team, and the checks of the kind report it.
	}
	var findings []teamFinding
	teamsOf := map[teamFinding][]string{}
	for _, team := range c.Teams {
		id := like.WithTeam(team.Name)
		if c.Withholds(id) || c.WhyNotInTarget(id, target) != "" {
			continue
		}
		for _, finding := range teamFindings(repo, id, target) {
			if teamsOf[finding] == nil {
				findings = append(findings, finding)
			}
			teamsOf[finding] = append(teamsOf[finding], team.Name)
		}
	}
	place := config.Subject{ResourceID: like, Target: target}.Place()
	for _, finding := range findings {
		text := fmt.Sprintf("In %s, for %s: %s", place, nameTeams(teamsOf[finding]), finding.text)
		if finding.fault {
			r.Fail("kind "+like.Kind, text, finding.advice)
		} else {
			r.Warn("kind "+like.Kind, text, finding.advice)
		}
	}
}

func teamFindings(repo *platform.Snapshot, id request.ResourceID, target string) []teamFinding {
	at := layout.Slot(id)
	at.Target = target
	form, err := repo.Form(id, at)
	if err != nil {
		return []teamFinding{{fault: true, text: err.Error()}}
	}
	const advice = "Set the value in the team's block in sutler.hcl. If the kind is not meant for the team, set `teams` in the kind's block."
	var findings []teamFinding
	for _, name := range form.Team.Shadowed {
		findings = append(findings, teamFinding{
			text:   "The value of " + name + " in the team's block is not used, because the platform values have an entry for the team.",
			advice: "Keep the entry in one place. Remove it from " + name + " in environments/" + id.Environment + "/, or from the team's block.",
		})
	}
	for _, name := range form.Unsupplied() {
		if anyTeamSets(repo.Catalog, name) {
			findings = append(findings, teamFinding{text: "Nothing in the repo sets the variable " + name + ".", advice: advice})
		}
	}
	for _, problem := range form.Check(nil, forms.JSON{}).Problems {
		if problem.Field == "" {
			text := fmt.Sprintf("The form refuses a request with the default values: %q", problem.Message)
			findings = append(findings, teamFinding{text: text, advice: advice})
		}
	}
	return findings
}

func anyTeamSets(c *catalog.Catalog, variable string) bool {
	for _, team := range c.Teams {
		if slices.Contains(team.Values.Names(), variable) {
			return true
		}
	}
	return false
}
