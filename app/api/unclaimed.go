package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
)

// Unclaimed is an entry of a shared map that no team has.
type Unclaimed struct {
	Environment string `json:"environment"`
	Kind        string `json:"kind"`
	Key         string `json:"key"`
	Name        string `json:"name" doc:"The name that the resource would get."`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Team        string `json:"team,omitempty" doc:"Whose it is according to git, where git says."`
}

// Claim gives an entry to a team.
type Claim struct {
	Environment string `json:"environment"`
	Kind        string `json:"kind"`
	Key         string `json:"key"`
	Team        string `json:"team"`
}

// Claimed is the resource that an entry has become.
type Claimed struct {
	ID string `json:"id" doc:"ENV/TEAM/KIND/NAME"`
}

// Recovered counts the entries that were given to their teams.
type Recovered struct {
	Given int `json:"given"`
}

type unclaimedInput struct {
	Filter
	Page int `query:"page" minimum:"1" default:"1"`
}

type unclaimedOutput struct {
	Link string `header:"Link" doc:"The next page, as rel=next, if there is one."`
	Body []Unclaimed
}

type withBody[T any] struct{ Body T }

func (s *server) unclaimedRoutes() {
	route(s, huma.Operation{OperationID: "list-unclaimed", Method: http.MethodGet, Path: "/unclaimed", Summary: "List the entries of shared maps that no team has"}, s.unclaimed)
	route(s, post("claim", "/unclaimed/claim", "Give an entry to a team"), func(ctx context.Context, a access.Actor, in *withBody[Claim]) (*withBody[Claimed], error) {
		id, err := s.portal.Claim(ctx, a, portal.Entry{Environment: in.Body.Environment, Kind: in.Body.Kind, Key: in.Body.Key}, in.Body.Team)
		return &withBody[Claimed]{Claimed{id.String()}}, err
	})
	route(s, post("recover", "/unclaimed/recover", "Give each entry to the team that git names for it"), func(ctx context.Context, a access.Actor, in *Filter) (*withBody[Recovered], error) {
		given, err := s.portal.Recover(ctx, a, in.search(""))
		return &withBody[Recovered]{Recovered{given}}, err
	})
	route(s, post("release", resourcePath+"/release", "Take an entry back from its team"), func(ctx context.Context, a access.Actor, in *ResourcePath) (*struct{}, error) {
		return nil, s.portal.Release(ctx, a, request.ResourceID(*in))
	})
}

func (s *server) unclaimed(ctx context.Context, a access.Actor, in *unclaimedInput) (*unclaimedOutput, error) {
	list, err := s.portal.Unclaimed(ctx, a, in.search(""), in.Page)
	out := &unclaimedOutput{Body: []Unclaimed{}}
	if list.Page != in.Page {
		return out, err
	}
	for _, u := range list.Items {
		out.Body = append(out.Body, Unclaimed{Environment: u.Environment, Kind: u.Kind, Key: u.Key, Name: u.Name, File: u.File, Line: u.Line, Team: u.Team})
	}
	if list.Page < list.Pages() {
		out.Link = s.nextLink("/unclaimed", in.Filter, "page", strconv.Itoa(list.Page+1))
	}
	return out, err
}
