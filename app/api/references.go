package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Connections are the resources that one is connected to by references.
type Connections struct {
	Uses       []string `json:"uses" doc:"The addresses of the resources whose outputs it uses, or that its open request asks to use."`
	UsedBy     []string `json:"used_by" doc:"The addresses of the resources that use its outputs, or have an open request to. It cannot be deleted while there are any."`
	References []Link   `json:"references,omitempty" doc:"Each field on either side of these."`
}

// Link is a field that takes another resource's output.
type Link struct {
	User      string `json:"user" doc:"The address of the resource that has the field."`
	Field     string `json:"field"`
	Resource  string `json:"resource" doc:"The address of the resource that has the output."`
	Output    string `json:"output"`
	OutOfSync bool   `json:"out_of_sync,omitempty" doc:"True if the output has changed, and the field still has the old value."`
	Request   string `json:"request,omitempty" doc:"The open request that asks for this. It is left out once that has been applied."`
}

func linkOf(user request.User) Link {
	return Link{
		User: user.ID.String(), Field: user.Link.Field, Resource: user.Link.To.String(), Output: user.Link.Output,
		OutOfSync: user.Stale, Request: string(user.Request),
	}
}

func connectionsOf(c resources.Connections) Connections {
	addresses := func(list []resources.Connection) []string {
		texts := []string{}
		for _, other := range resources.Others(list) {
			texts = append(texts, other.Other.String())
		}
		return texts
	}
	out := Connections{Uses: addresses(c.Uses), UsedBy: addresses(c.UsedBy)}
	for _, connection := range slices.Concat(c.Uses, c.UsedBy) {
		out.References = append(out.References, linkOf(connection.User))
	}
	return out
}

// addAffected adds what the request means for the resources that use its own.
func (out *Detail) addAffected(d requests.Detail) {
	if p := d.Current.Plan; p != nil {
		out.ChangesUsed = p.ChangesUsed
	}
	for _, id := range request.UserIDs(d.OutOfSync.Users) {
		out.PutsOutOfSync = append(out.PutsOutOfSync, id.String())
	}
}

// AccessEnd asks that another team's resource stops using one of yours.
type AccessEnd struct {
	User   string `json:"user" doc:"The address of the other team's resource, as used_by has it."`
	Reason string `json:"reason" doc:"Why the access ends. The other team and the reviewer read this."`
	Ticket string `json:"ticket,omitempty" doc:"It is needed if the other resource has to be deleted, and a deletion needs a ticket."`
}

type accessEndInput struct {
	ResourcePath
	Body AccessEnd
}

func (s *server) referenceRoutes() {
	end := post("end-access", resourcePath+"/end-access", "Request that another team's resource stops using this one")
	route(s, withStatus(http.StatusCreated, end), s.endAccess)
}

func (s *server) endAccess(ctx context.Context, a access.Actor, in *accessEndInput) (*withBody[Request], error) {
	user, _ := request.ParseResourceID(in.Body.User) // What is no address uses nothing, and the portal says so.
	r, err := s.portal.Requests.EndAccess(ctx, a, requests.AccessEnd{
		Resource: request.ResourceID(in.ResourcePath), User: user, Reason: in.Body.Reason, Ticket: in.Body.Ticket,
	})
	if err != nil {
		return nil, err
	}
	return &withBody[Request]{s.requestOf(a, r)}, nil
}
