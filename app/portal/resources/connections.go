package resources

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Connections are the resources on the other side of a resource's links.
type Connections struct {
	// Uses are what it takes outputs of, and UsedBy what takes its own. Both include what open requests ask for.
	Uses, UsedBy []Connection
}

// Any reports whether the resource is connected to another.
func (c Connections) Any() bool { return len(c.Uses)+len(c.UsedBy) > 0 }

// Connection is one link, as one of its two resources sees it. Whoever sees either resource may know the other's address.
type Connection struct {
	request.User
	// Other is the resource on the other side.
	Other request.ResourceID
	// Shared is true if that is another team's.
	Shared bool
	// Visible is true if the actor may open the other resource's page.
	Visible bool
	// CanEnd is true if the actor may ask that the other resource stops using this one.
	CanEnd bool
	// Ending is the open request that does so, or "".
	Ending request.ID
	// SeesRequest is true if the actor may open that request, or the one that asks for the link.
	SeesRequest bool
}

// Others lists the resource on the other side of each connection, once.
func Others(connections []Connection) []Connection {
	var list []Connection
	for _, c := range connections {
		i := slices.IndexFunc(list, func(other Connection) bool { return other.Other == c.Other })
		if i < 0 {
			list = append(list, c)
		} else {
			list[i].Stale = list[i].Stale || c.Stale
		}
	}
	return list
}

// connections is for a resource that the actor may see.
func (s *Service) connections(ctx context.Context, a access.Actor, id request.ResourceID) (Connections, error) {
	uses, err := s.store.Uses(ctx, id)
	if err != nil {
		return Connections{}, err
	}
	users, err := s.store.Users(ctx, id)
	if err != nil {
		return Connections{}, err
	}
	connect := func(link request.User, other request.ResourceID) Connection {
		return Connection{User: link, Other: other, Shared: other.Team != id.Team, Visible: a.Can(access.See, other)}
	}
	var all Connections
	for _, link := range uses {
		c := connect(link, link.Link.To)
		c.SeesRequest = true
		all.Uses = append(all.Uses, c)
	}
	for _, user := range users {
		c := connect(user, user.ID)
		c.SeesRequest = c.Visible
		if c.Shared {
			if err := s.addSharing(ctx, a, &c); err != nil {
				return Connections{}, err
			}
		}
		all.UsedBy = append(all.UsedBy, c)
	}
	return all, nil
}

// addSharing adds what the actor can see and do of another team's use.
func (s *Service) addSharing(ctx context.Context, a access.Actor, c *Connection) error {
	open, err := lookup.OpenRequest(ctx, s.store, c.Other)
	if err != nil {
		return err
	}
	if open != nil && open.Source.EndsAccess == c.Link.To {
		c.Ending = open.ID
	}
	c.SeesRequest = open != nil && a.CanOn(access.See, open)
	c.CanEnd = c.Request == "" && c.Ending == "" && (a.Can(access.Give, c.Link.To) || a.Can(access.TakeOver, c.Link.To))
	return nil
}
