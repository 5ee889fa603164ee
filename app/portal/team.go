package portal

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// TeamSummary is one line of the list of teams.
type TeamSummary struct {
	Name      string
	Resources int
}

// Teams lists the teams that the actor may see, and whose names have the words.
func (p *Portal) Teams(ctx context.Context, a access.Actor, words string, page int) (Paged[TeamSummary], error) {
	facets, err := p.Facets(a)
	if err := cmp.Or(err, checkLength(words)); err != nil {
		return Paged[TeamSummary]{}, err
	}
	counts, err := p.Store.ResourcesByTeam(ctx, scope(a))
	var teams []TeamSummary
	matches := matcher(words)
	for _, team := range facets.Teams {
		if matches(team) {
			teams = append(teams, TeamSummary{Name: team, Resources: counts[team]})
		}
	}
	return paged(teams, page), err
}

// Team is a page of what a team has, and what it is waiting for.
type Team struct {
	Name      string
	Resources Paged[Resource]
	Open      Page
	CanAsk    bool
	// Spending has one element, or none without prices or resources.
	Spending []Spending
}

// pageNotesLimit is for all the usage notes of one page, so that 50 costly templates do not add up.
const pageNotesLimit = 5 * time.Second

var errPageNotes = fmt.Errorf("the notes on this page take longer than %s together", pageNotesLimit)

// Team returns the endpoints page of the team that s names.
func (p *Portal) Team(ctx context.Context, a access.Actor, s Search, page int) (team Team, err error) {
	main, err := p.Source.Main()
	if err == nil {
		s, err = p.checkTeam(a, s)
	}
	if err == nil {
		team.Open, err = p.Requests(ctx, a, Listing{Search: s, Phase: Open, Limit: homeLimit})
	}
	if err == nil {
		team.Spending, err = p.spending(ctx, a, main, s.Team)
	}
	if err != nil {
		return team, err
	}
	team.Name, team.CanAsk = s.Team, a.InTeam(s.Team)
	team.Resources, err = p.Resources(ctx, a, s, page)
	ctx, cancel := context.WithTimeoutCause(ctx, pageNotesLimit, errPageNotes)
	defer cancel()
	for i, resource := range team.Resources.Items {
		team.Resources.Items[i] = describe(ctx, a, main, resource.Resource)
	}
	return team, err
}

// Endpoints writes the outputs of every resource that matches, in the team that s names.
func (p *Portal) Endpoints(ctx context.Context, a access.Actor, s Search, formatName string) (endpoints.File, error) {
	s, err := p.checkTeam(a, s)
	format, formatErr := endpoints.ParseFormat(formatName)
	if err := cmp.Or(err, formatErr); err != nil {
		return endpoints.File{}, err
	}
	list, err := p.Store.Resources(ctx, store.ResourceFilter{Scope: scope(a), Search: s})
	if err == nil && len(list) == 0 {
		err = p.Misspelt(s)
	}
	if err != nil {
		return endpoints.File{}, err
	}
	return format.Team(s.Team, list)
}

func (p *Portal) checkTeam(a access.Actor, s Search) (Search, error) {
	if request.CleanName(s.Team) == "" {
		return s, access.ErrNotFound()
	}
	return p.checkSearch(a, s)
}
