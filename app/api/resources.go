package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
)

// Resource is an instance that has been applied.
type Resource struct {
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Values      map[string]json.RawMessage `json:"values" doc:"As last applied, with defaults filled in."`
	Status
	Checking      bool             `json:"checking" doc:"True from a refresh until its drift check has ended."`
	CheckedAt     time.Time        `json:"checked_at,omitzero" doc:"When it was last checked for drift, if it has been since its last apply."`
	Drift         []plan.Change    `json:"drift" doc:"What it would take to undo what was changed outside Sutler: before is what is there, and after what git says."`
	CheckFailure  *plan.Diagnostic `json:"check_failure,omitempty"`
	Leases        []Lease          `json:"leases,omitempty"`
	LastOperation *Request         `json:"last_operation,omitempty" doc:"Its newest request, however that went."`
	LastRequest   string           `json:"last_request" doc:"The last one that was applied."`
	AppliedAt     time.Time        `json:"applied_at,omitzero"`
}

// Status says whether a resource is as git says, and whether it works.
type Status struct {
	Sync         string `json:"sync" enum:"synced,out_of_sync,drifted,unknown"`
	SyncDetail   string `json:"sync_detail"`
	BehindGit    bool   `json:"behind_git,omitempty" doc:"True where git is ahead of its last apply. If it has drifted too, sync is drifted."`
	Health       string `json:"health" enum:"healthy,unhealthy,unknown"`
	HealthDetail string `json:"health_detail"`
}

func statusOf(s portal.Status) Status {
	return Status{Sync: string(s.Sync), SyncDetail: s.SyncWhy, BehindGit: s.Behind(), Health: string(s.Health), HealthDetail: s.HealthWhy}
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
	AppliedAt   time.Time `json:"applied_at,omitzero"`
	Status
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

const resourcePath = "/resources/{env}/{team}/{kind}/{name}"

func (s *server) resourceRoutes() {
	route(s, huma.Operation{OperationID: "list-resources", Method: http.MethodGet, Path: "/resources", Summary: "List resources, in the order of their IDs"}, s.resources)
	route(s, huma.Operation{OperationID: "get-resource", Method: http.MethodGet, Path: resourcePath, Summary: "Read a resource"}, s.resource)
	route(s, huma.Operation{
		OperationID: "get-outputs", Method: http.MethodGet, Path: resourcePath + "/outputs", Summary: "Read a resource's outputs", Responses: files("The outputs by name."),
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
	return s.listed("/resources", in, list, err)
}

func (s *server) listed(path string, in *resourcesInput, list portal.Paged[portal.Resource], err error) (*resourcesOutput, error) {
	if err == nil && list.Total == 0 {
		err = s.portal.Misspelt(in.search(""))
	}
	out := &resourcesOutput{Body: []Listed{}}
	if list.Page != in.Page {
		return out, err // A program that counts past the end must not get the last page again.
	}
	for _, r := range list.Items {
		out.Body = append(out.Body, Listed{
			ID: r.ID.String(), URL: s.gate.BaseURL + "/resources/" + r.ID.String(), LastRequest: string(r.LastRequest), AppliedAt: r.AppliedAt, Status: statusOf(r.Status),
		})
	}
	if list.Page < list.Pages() {
		out.Link = s.nextLink(path, in.Filter, "team", in.Team, "page", strconv.Itoa(list.Page+1))
	}
	return out, err
}

func (s *server) resource(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	r, err := s.portal.Resource(ctx, a, request.ResourceID(*in))
	out := Resource{
		Environment: r.ID.Environment, Team: r.ID.Team, Kind: r.ID.Kind, Name: r.ID.Name, Values: r.Values,
		Status: statusOf(r.Status), Checking: r.Checking, CheckedAt: r.Drift.At, Drift: append([]plan.Change{}, r.Drift.Changes...), CheckFailure: r.Drift.Failure,
		LastRequest: string(r.LastRequest), AppliedAt: r.AppliedAt,
	}
	for _, lease := range r.Leases {
		out.Leases = append(out.Leases, leaseOf(r.ID, lease))
	}
	if len(r.History) > 0 {
		out.LastOperation = new(s.present(r.History[0]))
	}
	return &resourceOutput{out}, err
}
