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
	Values   []Value `json:"values" doc:"The values that the request set or changed."`
	InEffect bool    `json:"in_effect" doc:"True for the request that was applied last."`
}

// Rollout is what came of syncing a kind.
type Rollout struct {
	Opened  []Request `json:"opened"`
	Refused []string  `json:"refused" doc:"A line for each resource that got no request, with the reason."`
}

// Promotion says how to give the next environment the values that a resource has.
type Promotion struct {
	Environment string `json:"environment" doc:"The next environment in which you can request this type of resource."`
	Action      string `json:"action" enum:"create,update" doc:"The action to submit there, with promote_from. It is update if the resource exists there already."`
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
	refresh := post("refresh", resourcePath+"/refresh", "Start a check of a resource's health, and for changes made outside Sutler")
	route(s, withStatus(http.StatusAccepted, refresh), s.refresh)
	route(s, get("get-promotion", resourcePath+"/promotion", "Find out which environment a resource can be promoted to"), s.promotion)
	route(s, get("get-history", resourcePath+"/history", "List a resource's requests, newest first, even if it is deleted"), s.history)
	route(s, get("list-attention", "/attention",
		"List the resources that are not applied yet, changed outside Sutler or unhealthy, and have no open request, "+
			"and those whose team is gone"), s.attention)
	route(s, post("sync-all", "/attention/sync", "Request to apply a kind's changed module to each of its resources"), s.syncAll)
}

func (s *server) refresh(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	if err := s.portal.Resources.Refresh(ctx, a, request.ResourceID(*in)); err != nil {
		return nil, err
	}
	return s.resource(ctx, a, in)
}

func (s *server) promotion(ctx context.Context, a access.Actor, in *ResourcePath) (*withBody[Promotion], error) {
	submission, err := s.portal.Requests.NewPromotion(ctx, a, request.ResourceID(*in))
	if err != nil {
		return nil, err
	}
	return &withBody[Promotion]{Promotion{Environment: submission.Resource.Environment, Action: string(submission.Action)}}, nil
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
	return &withBody[Rollout]{Rollout{Opened: s.requestsOf(a, opened), Refused: orEmpty(refused)}}, nil
}

func (s *server) history(ctx context.Context, a access.Actor, in *historyInput) (*pageOutput[Past], error) {
	h, err := s.portal.Resources.History(ctx, a, request.ResourceID(in.ResourcePath), request.ID(in.After))
	if err != nil {
		return nil, err
	}
	out := &pageOutput[Past]{Body: []Past{}}
	for _, item := range h.Items {
		out.Body = append(out.Body, Past{Request: s.requestOf(a, item.Request), Values: valuesOf(item.Rows), InEffect: item.InEffect})
	}
	if h.Next != "" {
		out.Link = s.nextLink("/resources/"+h.ID.String()+"/history", Filter{}, "after", string(h.Next))
	}
	return out, nil
}
