package resourceviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/ui"
)

// maxConnections is the most links that the page lists on each side.
const maxConnections = 100

// EndVerb is the Verb of a refusal to end that resource's access.
func EndVerb(user request.ResourceID) string {
	return "end-" + user.Team + "--" + user.Kind + "--" + user.Name
}

func listed(connections []resources.Connection) []resources.Connection {
	return connections[:min(len(connections), maxConnections)]
}

// isFirstOf reports whether the i-th connection is the first to its resource, which has only one form to end its access.
func isFirstOf(connections []resources.Connection, i int) bool {
	return i == 0 || connections[i-1].Other != connections[i].Other
}

// graphLabel says in words what the graph shows.
func (r Detail) graphLabel() string {
	uses, users := resources.Others(r.Connections.Uses), resources.Others(r.Connections.UsedBy)
	return r.ID.Name + " uses " + ui.Count(len(uses), "resource") + ", and is used by " + ui.Count(len(users), "resource") + "."
}

// inUse reports that the resource cannot be deleted or forgotten now.
func (r Detail) inUse() bool { return len(r.Connections.UsedBy) > 0 }
