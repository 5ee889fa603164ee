package resources

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Gone says which parts of a resource's address are no longer in sutler.hcl. A resource that lacks one is an orphan.
type Gone struct{ Team, Kind, Environment bool }

func goneFrom(c *catalog.Catalog, id request.ResourceID) Gone {
	return Gone{Team: !c.HasTeam(id.Team), Kind: c.Kind(id.Kind) == nil, Environment: c.Environment(id.Environment) == nil}
}

// Any reports that the resource is an orphan.
func (g Gone) Any() bool { return g != Gone{} }

// Parts names what is gone, as the API does.
func (g Gone) Parts() []string {
	var parts []string
	for part, gone := range map[string]bool{"team": g.Team, "kind": g.Kind, "environment": g.Environment} {
		if gone {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return parts
}

// explain says what is gone, and who can still do what. It is "" unless the resource is an orphan.
func (g Gone) explain(resource request.Resource) string {
	var sentences []string
	if g.Team {
		sentences = append(sentences, "Team "+resource.ID.Team+" is no longer in sutler.hcl.")
	}
	switch {
	case g.Environment:
		sentences = append(sentences, "The platform team has removed the environment "+resource.ID.Environment+". "+
			"Sutler can neither check, change nor delete the resource until they put that environment back.")
	case g.Kind:
		sentences = append(sentences, "The platform team no longer offers this type of resource, so Sutler cannot check it.")
	case g.Team:
		sentences = append(sentences, "An admin can transfer the resource to another team, delete it, or stop managing it.")
	}
	return strings.Join(sentences, " ")
}

// GoneTeam is a team that sutler.hcl no longer has, with what it has left behind.
type GoneTeam struct {
	Name                    string
	Resources, OpenRequests int
}

// GoneTeams lists the teams that are gone, and still have resources or open requests that the actor may see.
func (s *Service) GoneTeams(ctx context.Context, a access.Actor) ([]GoneTeam, error) {
	if !a.HasPlatformRole() {
		return nil, nil
	}
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	owned, err := s.store.ResourcesByTeam(ctx, listing.Scope(a))
	if err != nil {
		return nil, err
	}
	open, err := s.store.OpenRequestsByTeam(ctx, listing.Scope(a))
	if err != nil {
		return nil, err
	}
	all := maps.Clone(owned)
	maps.Copy(all, open)
	var teams []GoneTeam
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !main.Catalog.HasTeam(name) {
			teams = append(teams, GoneTeam{Name: name, Resources: owned[name], OpenRequests: open[name]})
		}
	}
	return teams, nil
}

// addWaysOut works out how the actor can have the resource leave its team. It follows the rights of the team itself.
func (d *ResourceDetail) addWaysOut(a access.Actor, runsEngine bool) {
	free, takesOver := d.Open == nil, a.Can(access.TakeOver, d.ID)
	d.CanDelete = d.CanChange || free && takesOver
	d.CanTransfer = free && (takesOver || a.Can(access.Give, d.ID))
	d.CanForget = d.CanForget || free && takesOver && runsEngine
	if d.Gone.Any() {
		d.CanSync, d.CanCheck = false, false
	}
	if d.Gone.Kind || d.Gone.Environment {
		d.CanDelete, d.CanTransfer, d.CanChange, d.CanExtend = false, false, false, false
		d.CanForget = d.CanForget && !d.Gone.Environment && !d.Slot.Traits().SharesRoot
	}
}
