package api

import (
	"context"
	"net/http"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Past is one request in a resource's history.
type Past struct {
	Request
	Values   []Value `json:"values" doc:"Those that it set or changed."`
	InEffect bool    `json:"in_effect" doc:"True for the one that was applied last."`
}

// Rollout is what came of syncing a kind.
type Rollout struct {
	Opened  []Request `json:"opened"`
	Refused []string  `json:"refused" doc:"Each resource that got no request, and why."`
}

type historyInput struct {
	ResourcePath
	After string `query:"after" doc:"Continue after the request with this ID."`
}

type rolloutInput struct {
	Filter
	Team string `query:"team"`
}

func (s *server) lifecycleRoutes() {
	route(s, withStatus(http.StatusAccepted, post("refresh", resourcePath+"/refresh", "Start a check for drift and for health")), s.refresh)
	route(s, get("get-history", resourcePath+"/history", "List a resource's requests, newest first, also once it is deleted"), s.history)
	route(s, get("list-attention", "/attention",
		"List what is out of sync, has drifted or does not work, and has no open request"), s.attention)
	route(s, post("sync-all", "/attention/sync", "Open a sync request for each root of a kind whose module has changed"), s.syncAll)
}

func (s *server) refresh(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	if err := s.portal.Resources.Refresh(ctx, a, request.ResourceID(*in)); err != nil {
		return nil, err
	}
	return s.resource(ctx, a, in)
}

func (s *server) attention(ctx context.Context, a access.Actor, in *resourcesInput) (*pageOutput[Listed], error) {
	list, err := s.portal.Resources.Attention(ctx, a, in.search(in.Team), in.Page)
	if err != nil {
		return nil, err
	}
	return s.resourcePage("/attention", in, list.Paged)
}

func (s *server) syncAll(ctx context.Context, a access.Actor, in *rolloutInput) (*withBody[Rollout], error) {
	opened, refused, err := s.portal.Requests.SyncAll(ctx, a, in.search(in.Team))
	if err != nil {
		return nil, err
	}
	return &withBody[Rollout]{Rollout{Opened: s.requestsOf(opened), Refused: orEmpty(refused)}}, nil
}

func (s *server) history(ctx context.Context, a access.Actor, in *historyInput) (*pageOutput[Past], error) {
	h, err := s.portal.Resources.History(ctx, a, request.ResourceID(in.ResourcePath), request.ID(in.After))
	if err != nil {
		return nil, err
	}
	out := &pageOutput[Past]{Body: []Past{}}
	for _, item := range h.Items {
		out.Body = append(out.Body, Past{Request: s.requestOf(item.Request), Values: valuesOf(item.Rows), InEffect: item.InEffect})
	}
	if h.Next != "" {
		out.Link = s.nextLink("/resources/"+h.ID.String()+"/history", Filter{}, "after", string(h.Next))
	}
	return out, nil
}
