package dashboard

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// TeamSummary is one line of the list of teams.
type TeamSummary struct {
	Name      string
	Resources int
}

// Teams returns a page of the teams that the actor may see, and whose names have the words.
func (s *Service) Teams(ctx context.Context, a access.Actor, words string, page int) (listing.Paged[TeamSummary], error) {
	facets, err := s.offers.Facets(a)
	if err != nil {
		return listing.Paged[TeamSummary]{}, err
	}
	if err := listing.CheckLength(words); err != nil {
		return listing.Paged[TeamSummary]{}, err
	}
	counts, err := s.store.ResourcesByTeam(ctx, listing.Scope(a))
	if err != nil {
		return listing.Paged[TeamSummary]{}, fmt.Errorf("count each team's resources: %w", err)
	}
	var teams []TeamSummary
	matches := listing.Matcher(words)
	for _, team := range facets.Teams {
		if matches(team) {
			teams = append(teams, TeamSummary{Name: team, Resources: counts[team]})
		}
	}
	return listing.Paginate(teams, page), nil
}

// Team is a page of what a team has, and what it is waiting for.
type Team struct {
	Name      string
	Resources listing.Paged[resources.Resource]
	Open      requests.List
	CanAsk    bool
	// CanGive is true for its members and, if it is gone, for an admin.
	CanGive bool
	// Spending has one element, or none without prices or resources.
	Spending []resources.Spending
}

// Team returns the page of the team that the search names.
func (s *Service) Team(ctx context.Context, a access.Actor, search listing.Search, page int) (Team, error) {
	search, err := listing.CleanForTeam(s.source, a, search)
	if err != nil {
		return Team{}, err
	}
	team := Team{Name: search.Team, CanAsk: a.InTeam(search.Team)}
	anyOfTheirs := request.ResourceID{Team: search.Team}
	team.CanGive = a.Can(access.Give, anyOfTheirs) || a.Can(access.TakeOver, anyOfTheirs)
	team.Open, err = s.requests.List(ctx, a, requests.Query{Search: search, Phase: requests.AnyOpenPhase, Limit: listing.SummarySize})
	if err != nil {
		return Team{}, err
	}
	team.Spending, err = s.resources.Spending(ctx, a, search.Team)
	if err != nil {
		return Team{}, err
	}
	team.Resources, err = s.resources.WithUsage(ctx, a, search, page)
	if err != nil {
		return Team{}, err
	}
	return team, nil
}
