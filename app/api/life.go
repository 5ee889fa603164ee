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

type linked[T any] struct {
	Link string `header:"Link" doc:"The next page, as rel=next, if there is one."`
	Body []T
}

type rolloutInput struct {
	Filter
	Team string `query:"team"`
}

func (s *server) lifeRoutes() {
	route(s, answering(http.StatusAccepted, post("refresh", resourcePath+"/refresh", "Start a check for drift and for health")),
		func(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
			if err := s.portal.Refresh(ctx, a, request.ResourceID(*in)); err != nil {
				return nil, err
			}
			return s.resource(ctx, a, in)
		})
	route(s, get("get-history", resourcePath+"/history", "List a resource's requests, newest first, also once it is deleted"), s.history)
	route(s, get("list-attention", "/attention", "List what is out of sync, has drifted or does not work, and has no open request"),
		func(ctx context.Context, a access.Actor, in *resourcesInput) (*resourcesOutput, error) {
			list, err := s.portal.Attention(ctx, a, in.search(in.Team), in.Page)
			return s.listed("/attention", in, list.Paged, err)
		})
	route(s, post("sync-all", "/attention/sync", "Open a sync request for each root of a kind whose module has changed"),
		func(ctx context.Context, a access.Actor, in *rolloutInput) (*withBody[Rollout], error) {
			opened, refused, err := s.portal.SyncAll(ctx, a, in.search(in.Team))
			out := Rollout{Opened: []Request{}, Refused: append([]string{}, refused...)}
			for _, r := range opened {
				out.Opened = append(out.Opened, s.present(r))
			}
			return &withBody[Rollout]{out}, err
		})
}

func (s *server) history(ctx context.Context, a access.Actor, in *historyInput) (*linked[Past], error) {
	h, err := s.portal.History(ctx, a, request.ResourceID(in.ResourcePath), request.ID(in.After))
	out := &linked[Past]{Body: []Past{}}
	for _, past := range h.Items {
		out.Body = append(out.Body, Past{Request: s.present(past.Request), Values: valuesOf(past.Rows), InEffect: past.InEffect})
	}
	if h.Next != "" {
		out.Link = s.nextLink("/resources/"+h.ID.String()+"/history", Filter{}, "after", string(h.Next))
	}
	return out, err
}
