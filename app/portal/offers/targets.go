package offers

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// TargetName names the target that the resource in that slot is in, or is "".
func (s *Service) TargetName(id request.ResourceID, at request.Slot) string {
	if at.Target != "" {
		return at.Target
	}
	main, err := s.source.Main()
	if err != nil {
		return "" // The slot's own target is then all that is known.
	}
	return main.Catalog.TargetName(id, at.Target)
}

// targetFacet names the targets in those environments that are open to one of the actor's teams. The platform team gets them all.
func targetFacet(a access.Actor, c *catalog.Catalog, environments []string) (names []string) {
	for _, environment := range environments {
		for _, target := range c.Environment(environment).Targets {
			isKnown := a.HasPlatformRole() || slices.ContainsFunc(a.Teams, target.Teams.Allows)
			if isKnown && !slices.Contains(names, target.Name) {
				names = append(names, target.Name)
			}
		}
	}
	return names
}
