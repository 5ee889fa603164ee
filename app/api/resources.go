package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/usage"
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

type outputsInput struct {
	ResourcePath
	Format string `query:"format" enum:"json,env" default:"json"`
}

type outputsOutput struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (s *server) resourceRoutes() {
	const path = "/resources/{env}/{team}/{kind}/{name}"
	route(s, huma.Operation{OperationID: "get-resource", Method: http.MethodGet, Path: path, Summary: "Read a resource"}, s.resource)
	route(s, huma.Operation{
		OperationID: "get-outputs", Method: http.MethodGet, Path: path + "/outputs", Summary: "Read a resource's outputs",
		Responses: map[string]*huma.Response{"200": {Description: "The outputs by name.", Content: map[string]*huma.MediaType{
			"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}},
			"text/plain":       {Schema: &huma.Schema{Type: huma.TypeString}},
		}}},
	}, s.outputs)
}

func (s *server) resource(ctx context.Context, a access.Actor, in *ResourcePath) (*resourceOutput, error) {
	r, err := s.portal.Resource(ctx, a, request.ResourceID(*in))
	return &resourceOutput{Resource{
		Environment: r.ID.Environment, Team: r.ID.Team, Kind: r.ID.Kind, Name: r.ID.Name, Values: r.Values,
		Sync: string(r.Sync), Health: "unknown", LastRequest: string(r.LastRequest), AppliedAt: r.AppliedAt,
	}}, err
}

func (s *server) outputs(ctx context.Context, a access.Actor, in *outputsInput) (*outputsOutput, error) {
	outputs, err := s.portal.Outputs(ctx, a, request.ResourceID(in.ResourcePath))
	if err != nil {
		return nil, err
	}
	if in.Format == "env" {
		return &outputsOutput{"text/plain; charset=utf-8", dotenv(outputs)}, nil
	}
	flat := map[string]json.RawMessage{}
	for _, output := range outputs {
		flat[output.Name] = output.Value
	}
	body, err := json.Marshal(flat)
	return &outputsOutput{"application/json", append(body, '\n')}, err
}

var notInName = regexp.MustCompile(`[^A-Z0-9_]`)

// dotenv writes lines that a POSIX shell can source: no value is ever expanded or run.
func dotenv(outputs []request.Output) []byte {
	var out []byte
	for _, output := range outputs {
		value := usage.ShellWord(output.Text())
		if strings.Contains(output.Text(), "'") {
			// Dotenv libraries know double quotes, but not the shell's way to put ' inside single ones.
			value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(output.Text()) + `"`
		}
		out = fmt.Appendf(out, "%s=%s\n", notInName.ReplaceAllString(strings.ToUpper(output.Name), "_"), value)
	}
	return out
}
