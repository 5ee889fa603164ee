package formviews

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// needsOfSeveral sums up what a request needs that asks more people than the reviewers.
func (v *Form) needsOfSeveral() string {
	rules := v.Rules
	rules.Approvals = 0
	for _, q := range v.Requirements {
		rules.Approvals += q.Missing()
	}
	if rules.Approvals == 0 {
		return v.needsOfRule()
	}
	return widgets.RulesText(rules)
}

func approverLook(q requests.Requirement) (tone ui.Tone, icon string) {
	switch {
	case q.Rule != "":
		return ui.Good, "check"
	case q.Problem != "":
		return ui.Bad, "alert"
	}
	return ui.Plain, "user"
}

// whenAsked says of a requirement what its count and its people do not.
func whenAsked(q requests.Requirement) string {
	switch {
	case q.Rule != "":
		return `The platform team's rule "` + q.Rule + `" approves in their place, if Sutler's checks find nothing unexpected.`
	case q.Problem != "":
		return q.Problem
	}
	var sentences []string
	if q.First {
		sentences = append(sentences, "They are asked first.")
	}
	if q.OwnRole {
		sentences = append(sentences, "You are one of them, but you cannot approve a request that you wrote or edited.")
	}
	return strings.Join(sentences, " ")
}

// approvalsIn says what a new resource needs in an environment that can be chosen. It holds for each of the person's teams, any
// target and any values, so the preview can be more exact.
func (v *Form) approvalsIn(e settings.Environment) string {
	if v.OfBundle && len(e.Requires) > 0 { // Its parts have several kinds.
		return "at least " + widgets.RulesText(e.Rules)
	}
	rules, mayNeedMore, actions := e.Rules, false, v.Draft.Change().Actions
	for _, q := range e.Requires {
		teams := v.teamsIn(e)
		coversAction := slices.ContainsFunc(actions, func(action request.Action) bool { return q.Actions.Allows(string(action)) })
		if !q.Kinds.Allows(v.Draft.Resource.Kind) || !coversAction || !slices.ContainsFunc(teams, q.Teams.Allows) {
			continue
		}
		sparesATeam := slices.ContainsFunc(teams, func(team string) bool { return !q.Teams.Allows(team) })
		if q.When != nil || q.Targets != nil || sparesATeam {
			mayNeedMore = true
			continue
		}
		rules.Approvals += q.Count
	}
	if mayNeedMore {
		return "at least " + widgets.RulesText(rules)
	}
	return widgets.RulesText(rules)
}

// teamsIn lists those of the person's teams that may ask in an environment.
func (v *Form) teamsIn(e settings.Environment) (teams []string) {
	for _, place := range v.Places {
		if place.Environment.Name == e.Name {
			teams = append(teams, place.Team)
		}
	}
	return teams
}
