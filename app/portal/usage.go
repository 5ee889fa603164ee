package portal

import (
	"context"
	"encoding/json"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/usage"
)

// addUsage renders the usage notes of a resource that has its Values.
func addUsage(ctx context.Context, a access.Actor, resource *Resource, notes *usage.Template) {
	if notes == nil || resource.Partial {
		return
	}
	data := usage.Data{
		Name: resource.ID.Name, Team: resource.ID.Team, Environment: resource.ID.Environment,
		Values: resource.Values, Outputs: map[string]json.RawMessage{},
	}
	for _, output := range resource.Outputs {
		data.Outputs[output.Name] = output.Value
	}
	_ = ctx
	var err error
	if resource.UsageHTML, err = notes.HTML(data); err != nil {
		resource.UsageProblem = "The usage notes do not fit this resource's outputs. The platform team can see why on this page."
		if a.Platform() {
			resource.UsageProblem = "The usage notes cannot be shown: " + err.Error()
		}
	}
}
