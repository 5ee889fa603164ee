package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
)

// Resource is an instance that has been applied.
type Resource struct {
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Values      map[string]json.RawMessage `json:"values" doc:"As last applied, with defaults filled in."`
	Sync        string                     `json:"sync" enum:"synced,out_of_sync,drifted,unknown" doc:"Whether the last apply matches the platform repo."`
	Health      string                     `json:"health" doc:"This version runs no health checks, so it is always unknown."`
	LastRequest string                     `json:"last_request"`
	AppliedAt   time.Time                  `json:"applied_at"`
}

// ResourcePath is exported only so that huma can fill it in where it is embedded.
type ResourcePath struct {
	Environment string `path:"env"`
	Team        string `path:"team"`
	Kind        string `path:"kind"`
	Name        string `path:"name"`
}

type resourceOutput struct{ Body Resource }

// Listed is a resource in a list.
type Listed struct {
	ID          string    `json:"id" doc:"ENV/TEAM/KIND/NAME"`
	URL         string    `json:"url" doc:"The resource's page."`
	LastRequest string    `json:"last_request"`
	AppliedAt   time.Time `json:"applied_at"`
}

type resourcesInput struct {
	Filter
	Team string `query:"team"`
	Page int    `query:"page" minimum:"1" default:"1"`
}

type resourcesOutput struct {
	Link string `header:"Link" doc:"The next page, as rel=next, if there is one."`
	Body []Listed
}

type outputsInput struct {
	ResourcePath
	Format string `query:"format" doc:"json, the default; env; or md."`
}

type endpointsInput struct {
	Team string `path:"team"`
	Filter
	Format string `query:"format" doc:"json, the default; env; or md."`
}

type fileOutput struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func files(description string) map[string]*huma.Response {
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	return map[string]*huma.Response{"200": {Description: description, Content: map[string]*huma.MediaType{
		"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}}, "text/plain": text, "text/markdown": text,
	}}}
}

func (s *server) resourceRoutes() {
	const path = "/resources/{env}/{team}/{kind}/{name}"
	route(s, huma.Operation{OperationID: "list-resources", Method: http.MethodGet, Path: "/resources", Summary: "List resources, in the order of their IDs"}, s.resources)
	route(s, huma.Operation{OperationID: "get-resource", Method: http.MethodGet, Path: path, Summary: "Read a resource"}, s.resource)
	route(s, huma.Operation{
		OperationID: "get-outputs", Method: http.MethodGet, Path: path + "/outputs", Summary: "Read a resource's outputs", Responses: files("The outputs by name."),
	}, func(ctx context.Context, a access.Actor, in *outputsInput) (*fileOutput, error) {
		file, err := s.portal.Outputs(ctx, a, request.ResourceID(in.ResourcePath), in.Format)
		return &fileOutput{file.ContentType, file.Content}, err
	})
	route(s, huma.Operation{
		OperationID: "get-endpoints", Method: http.MethodGet, Path: "/teams/{team}/endpoints", Summary: "Read the outputs of everything that a team has",
		Responses: files("The outputs by resource and name."),
	}, func(ctx context.Context, a access.Actor, in *endpointsInput) (*fileOutput, error) {
		file, err := s.portal.Endpoints(ctx, a, in.search(in.Team), in.Format)
		return &fileOutput{file.ContentType, file.Content}, err
	})
}

func (s *server) resources(ctx context.Context, a access.Actor, in *resourcesInput) (*resourcesOutput, error) {
	list, err := s.portal.Resources(ctx, a, in.search(in.Team), in.Page)
	if err == nil && list.Total == 0 {
		err = s.portal.Misspelt(in.search(""))
	}
	out := &resourcesOutput{Body: []Listed{}}
	if list.Page != in.Page {
		return out, err // A program that counts past the end must not get the last page again.
	}
	for _, r := range list.Items {
		out.Body = append(out.Body, Listed{ID: r.ID.String(), URL: s.gate.BaseURL + "/resources/" + r.ID.String(), LastRequest: string(r.LastRequest), AppliedAt: r.AppliedAt})
	}
	if list.Page < list.Pages() {
		out.Link = s.nextLink("/resources", in.Filter, "team", in.Team, "page", strconv.Itoa(list.Page+1))
	}
	return out, err
}

func (s *server) resource(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	r, err := s.portal.Resource(ctx, a, request.ResourceID(*in))
	return &resourceOutput{Resource{
		Environment: r.ID.Environment, Team: r.ID.Team, Kind: r.ID.Kind, Name: r.ID.Name, Values: r.Values,
		Sync: string(r.Sync), Health: "unknown", LastRequest: string(r.LastRequest), AppliedAt: r.AppliedAt,
	}}, err
}
