package api

import (
	"context"
	"encoding/json"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Resource is an instance that has been applied.
type Resource struct {
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Target      string                     `json:"target,omitempty" doc:"The account, region or cluster that it is in, if its environment has several."`
	Values      map[string]json.RawMessage `json:"values" doc:"The values that were last applied, with defaults filled in."`
	Status
	Connections
	Checking        bool             `json:"checking" doc:"True from a refresh until its check for changes outside Sutler has ended."`
	CheckedAt       time.Time        `json:"checked_at,omitzero" doc:"When Sutler last checked it for changes made outside Sutler. It is left out if there was no check since the last apply."`
	Drift           []plan.Change    `json:"drift" doc:"The changes that would undo what was changed outside Sutler. In each, before is the real value and after is the configured one."`
	CheckFailure    *plan.Diagnostic `json:"check_failure,omitempty" doc:"Why the last check failed."`
	Leases          []Lease          `json:"leases,omitempty" doc:"What is temporary about it, with the end dates."`
	FormerAddresses []string         `json:"former_addresses,omitempty" doc:"The addresses that it was transferred from. They lead to this one."`
	OriginalTeam    string           `json:"original_team,omitempty" doc:"The team that it was made for, if it belongs to another now. Its real names go by that team."`
	SecretOutputs   []string         `json:"secret_outputs,omitempty" doc:"The names of the outputs that a member of its team can reveal."`
	LastOperation   *Request         `json:"last_operation,omitempty" doc:"Its newest request, whether or not that succeeded."`
	LastRequest     string           `json:"last_request" doc:"The ID of the last request that was applied."`
	AppliedAt       time.Time        `json:"applied_at,omitzero"`
}

// Status says whether a resource is as git says, and whether it works.
type Status struct {
	Sync         string   `json:"sync" enum:"synced,out_of_sync,drifted,unknown" doc:"synced means up to date, out_of_sync means not applied yet, and drifted means changed outside Sutler."`
	SyncDetail   string   `json:"sync_detail" doc:"The same, as a sentence."`
	BehindGit    bool     `json:"behind_git,omitempty" doc:"True if the configuration was changed in the repository and has not been applied yet. If the resource was also changed outside Sutler, sync is drifted."`
	Health       string   `json:"health" enum:"healthy,unhealthy,unknown"`
	HealthDetail string   `json:"health_detail" doc:"What the last health check found, as a sentence."`
	Gone         []string `json:"gone,omitempty" enum:"team,kind,environment" doc:"Which parts of its address are no longer in sutler.hcl. Such a resource is called an orphan."`
	GoneDetail   string   `json:"gone_detail,omitempty" doc:"The same as a sentence, with what can still be done."`
}

func statusOf(s resources.Status) Status {
	return Status{
		Sync: string(s.Sync), SyncDetail: s.SyncWhy, BehindGit: s.Behind(), Health: string(s.Health), HealthDetail: s.HealthWhy,
		Gone: s.Gone.Parts(), GoneDetail: s.GoneWhy,
	}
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
	ID          string    `json:"id" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	URL         string    `json:"url" doc:"The resource's page."`
	Target      string    `json:"target,omitempty" doc:"The account, region or cluster that it is in, if its environment has several."`
	LastRequest string    `json:"last_request"`
	AppliedAt   time.Time `json:"applied_at,omitzero"`
	Status
}

type resourcesInput struct {
	Filter
	Team string `query:"team"`
	Page int    `query:"page" minimum:"1" default:"1"`
}

type outputsInput struct {
	ResourcePath
	Format string `query:"format" doc:"One of json, env and md. The default is json."`
}

type endpointsInput struct {
	Team string `path:"team"`
	Filter
	Format string `query:"format" doc:"One of json, env and md. The default is json."`
}

type fileOutput struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// outputFormats describes the answer of an operation that writes outputs as JSON, as env lines or as Markdown.
func outputFormats(description string) map[string]*huma.Response {
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	return map[string]*huma.Response{"200": {Description: description, Content: map[string]*huma.MediaType{
		"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}}, "text/plain": text, "text/markdown": text,
	}}}
}

const resourcePath = "/resources/{env}/{team}/{kind}/{name}"

func (s *server) resourceRoutes() {
	route(s, get("list-resources", "/resources", "List resources, sorted by address"), s.listResources)
	route(s, get("get-resource", resourcePath, "Read a resource"), s.resource)

	outputs := get("get-outputs", resourcePath+"/outputs", "Read a resource's outputs")
	outputs.Responses = outputFormats("The outputs, by name.")
	route(s, outputs, s.outputs)
	s.referenceRoutes()

	teamOutputs := get("get-endpoints", "/teams/{team}/endpoints", "Read the outputs of everything that a team has")
	teamOutputs.Responses = outputFormats("The outputs, by resource and name.")
	route(s, teamOutputs, s.endpoints)
	s.secretRoutes()
}

func (s *server) outputs(ctx context.Context, a access.Actor, in *outputsInput) (*fileOutput, error) {
	file, err := s.portal.Resources.Outputs(ctx, a, request.ResourceID(in.ResourcePath), in.Format)
	if err != nil {
		return nil, err
	}
	return &fileOutput{ContentType: file.ContentType, Body: file.Content}, nil
}

func (s *server) endpoints(ctx context.Context, a access.Actor, in *endpointsInput) (*fileOutput, error) {
	file, err := s.portal.Resources.Endpoints(ctx, a, in.search(in.Team), in.Format)
	if err != nil {
		return nil, err
	}
	return &fileOutput{ContentType: file.ContentType, Body: file.Content}, nil
}

func (s *server) listResources(ctx context.Context, a access.Actor, in *resourcesInput) (*pageOutput[Listed], error) {
	list, err := s.portal.Resources.List(ctx, a, in.search(in.Team), in.Page)
	if err != nil {
		return nil, err
	}
	return s.resourcePage("/resources", in, list)
}

// resourcePage answers with a page of the list at that path.
func (s *server) resourcePage(path string, in *resourcesInput, list listing.Paged[resources.Resource]) (*pageOutput[Listed], error) {
	if list.Total == 0 {
		if err := s.portal.Offers.CheckSpelling(in.search(in.Team)); err != nil {
			return nil, err
		}
	}
	return numberedPage(list, in.Page, s.listedOf, s.pageLink(path, in.Filter, "team", in.Team)), nil
}

func (s *server) listedOf(r resources.Resource) Listed {
	return Listed{
		ID:          r.ID.String(),
		URL:         s.guard.BaseURL + "/resources/" + r.ID.String(),
		Target:      r.TargetName(),
		LastRequest: string(r.LastRequest),
		AppliedAt:   r.AppliedAt,
		Status:      statusOf(r.Status),
	}
}

func (s *server) resource(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	r, err := s.portal.Resources.Get(ctx, a, request.ResourceID(*in))
	if err != nil {
		return nil, err
	}
	out := Resource{
		Environment:  r.ID.Environment,
		Team:         r.ID.Team,
		Kind:         r.ID.Kind,
		Name:         r.ID.Name,
		Target:       r.TargetName(),
		Values:       r.Values,
		Status:       statusOf(r.Status),
		Checking:     r.Checking,
		CheckedAt:    r.Drift.At,
		Drift:        orEmpty(r.Drift.Changes),
		CheckFailure: r.Drift.Failure,
		LastRequest:  string(r.LastRequest),
		AppliedAt:    r.AppliedAt,
	}
	out.SecretOutputs = r.Kind.SecretOutputs()
	out.Connections = connectionsOf(r.Connections)
	out.FormerAddresses, out.OriginalTeam = r.FormerAddresses, r.Slot.OriginalTeam
	for _, lease := range r.Leases {
		out.Leases = append(out.Leases, leaseOf(r.ID, lease))
	}
	if len(r.History) > 0 {
		out.LastOperation = new(s.requestOf(a, r.History[0]))
	}
	return &resourceOutput{out}, nil
}
