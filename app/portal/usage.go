package portal

import (
	"context"
	"encoding/json"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/usage"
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
	rendered, err := notes.Render(ctx, data)
	resource.UsageHTML = rendered.HTML
	switch {
	case err != nil && a.Platform():
		resource.UsageProblem = "The usage notes cannot be shown: " + err.Error()
	case err != nil:
		resource.UsageProblem = "The usage notes cannot be shown, because their template fails. The platform team can see why on this page."
	case rendered.Incomplete:
		resource.UsageProblem = "Where the usage notes say " + usage.NotAvailable + ", they need an output " +
			"that this resource does not publish. It may be null, sensitive, or newer than the last apply."
	}
}
