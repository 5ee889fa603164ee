package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
)

// TeamSummary is one line of the list of teams.
type TeamSummary struct {
	Name      string
	Resources int
}

// Teams lists the teams that the actor may see.
func (p *Portal) Teams(ctx context.Context, a access.Actor) ([]TeamSummary, error) {
	main, err := p.Source.Main()
	if err != nil {
		return nil, err
	}
	counts, err := p.Store.CountResources(ctx, scope(a))
	var teams []TeamSummary
	for _, team := range main.Catalog.Teams {
		if a.KnowsTeam(team.Name) {
			teams = append(teams, TeamSummary{Name: team.Name, Resources: counts[team.Name]})
		}
	}
	return teams, err
}

// Team is what a team has, and what it is waiting for.
type Team struct {
	Name      string
	Resources []Resource
	Open      []request.Request
	CanAsk    bool
}

// Team returns a team's page.
func (p *Portal) Team(ctx context.Context, a access.Actor, name string) (Team, error) {
	open, err := p.Requests(ctx, a, Listing{Team: name, OnlyOpen: true, Limit: 100})
	if err != nil {
		return Team{}, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return Team{}, err
	}
	team := Team{Name: name, Open: open.Requests, CanAsk: a.InTeam(name)}
	list, err := p.Store.Resources(ctx, scope(a), name)
	for _, resource := range list {
		team.Resources = append(team.Resources, describe(a, main, resource))
	}
	return team, err
}

func (p *Portal) checkTeam(a access.Actor, name string) error {
	main, err := p.Source.Main()
	if err != nil {
		return err
	}
	for _, team := range main.Catalog.Teams {
		if team.Name == name && a.KnowsTeam(name) {
			return nil
		}
	}
	return access.ErrNotFound()
}
