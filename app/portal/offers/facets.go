package offers

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Facets are the names that a person can narrow a list by, in the order of sutler.hcl.
type Facets struct{ Environments, Targets, Teams, Kinds []string }

// Facets returns the actor's facets.
func (s *Service) Facets(a access.Actor) (Facets, error) {
	main, err := s.source.Main()
	if err != nil {
		return Facets{}, err
	}
	return FacetsOf(a, main.Catalog), nil
}

// FacetsOf leaves out what the catalog keeps from the actor.
func FacetsOf(a access.Actor, c *catalog.Catalog) Facets {
	var facets Facets
	environments, kinds := Names(a, c)
	if a.Service != nil { // One that only reads can ask for nothing.
		environments, kinds = readable(a, c)
	}
	for _, environment := range c.Environments {
		if a.HasPlatformRole() || slices.Contains(environments, environment.Name) {
			facets.Environments = append(facets.Environments, environment.Name)
		}
	}
	facets.Targets = targetFacet(a, c, facets.Environments)
	for _, team := range c.Teams {
		if a.KnowsTeam(team.Name) {
			facets.Teams = append(facets.Teams, team.Name)
		}
	}
	for _, kind := range c.Kinds {
		if a.HasPlatformRole() || slices.Contains(kinds, kind.Name) {
			facets.Kinds = append(facets.Kinds, kind.Name)
		}
	}
	return facets
}

// readable names the environments and kinds that are offered to the actor's teams, and whose resources the actor can see.
func readable(a access.Actor, c *catalog.Catalog) (environments, kinds []string) {
	for _, environment := range c.Environments {
		for _, kind := range c.Kinds {
			for _, team := range a.Teams {
				id := request.ResourceID{Environment: environment.Name, Team: team, Kind: kind.Name}
				if a.Can(access.See, id) && !c.Withholds(id) {
					environments, kinds = append(environments, environment.Name), append(kinds, kind.Name)
				}
			}
		}
	}
	return environments, kinds
}

// CheckSpelling explains a search that found nothing, if sutler.hcl lacks its environment or kind.
func (s *Service) CheckSpelling(search listing.Search) error {
	return listing.CheckSpelling(s.source, search)
}
