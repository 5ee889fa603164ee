package api

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/ownership"
)

// Unclaimed is an entry of a shared map that no team has.
type Unclaimed struct {
	Environment string `json:"environment"`
	Kind        string `json:"kind"`
	Key         string `json:"key"`
	Name        string `json:"name" doc:"The name that the resource would get."`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Team        string `json:"team,omitempty" doc:"The team that owns it according to the git history or the entry itself, if either names one."`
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
	ID string `json:"id" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
}

// Recovered counts the entries that were given to their teams.
type Recovered struct {
	Given int `json:"given" doc:"How many entries were given to a team."`
}

type unclaimedInput struct {
	Filter
	Page int `query:"page" minimum:"1" default:"1"`
}

func (s *server) unclaimedRoutes() {
	route(s, get("list-unclaimed", "/unclaimed", "List the entries in shared variable files that no team owns"), s.unclaimed)
	route(s, post("claim", "/unclaimed/claim", "Give an entry to a team"), s.claim)
	route(s, post("recover", "/unclaimed/recover", "Give each entry to the team that git names as its owner"), s.recoverOwners)
	route(s, post("release", resourcePath+"/release", "Take an entry away from its team, so that no team owns it"), s.release)
}

func (s *server) claim(ctx context.Context, a access.Actor, in *withBody[Claim]) (*withBody[Claimed], error) {
	entry := ownership.Entry{Environment: in.Body.Environment, Kind: in.Body.Kind, Key: in.Body.Key}
	id, err := s.portal.Ownership.Assign(ctx, a, entry, in.Body.Team)
	if err != nil {
		return nil, err
	}
	return &withBody[Claimed]{Claimed{ID: id.String()}}, nil
}

func (s *server) recoverOwners(ctx context.Context, a access.Actor, in *Filter) (*withBody[Recovered], error) {
	given, err := s.portal.Ownership.Recover(ctx, a, in.search(""))
	if err != nil {
		return nil, err
	}
	return &withBody[Recovered]{Recovered{Given: given}}, nil
}

func (s *server) release(ctx context.Context, a access.Actor, in *ResourcePath) (*struct{}, error) {
	return nil, s.portal.Ownership.Release(ctx, a, request.ResourceID(*in))
}

func (s *server) unclaimed(ctx context.Context, a access.Actor, in *unclaimedInput) (*pageOutput[Unclaimed], error) {
	list, err := s.portal.Ownership.Unclaimed(ctx, a, in.search(""), in.Page)
	if err != nil {
		return nil, err
	}
	return numberedPage(list.Paged, in.Page, unclaimedOf, s.pageLink("/unclaimed", in.Filter)), nil
}

func unclaimedOf(u ownership.Unclaimed) Unclaimed {
	return Unclaimed{Environment: u.Environment, Kind: u.Kind, Key: u.Key, Name: u.Name, File: u.File, Line: u.Line, Team: u.Team}
}
