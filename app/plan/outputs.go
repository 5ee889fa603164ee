package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/request"
)

// Outputs reads the state as `show -json` prints it, and returns the outputs that may be
// published: not those marked sensitive, and not those that carry a sensitive value unmarked.
func Outputs(src []byte, secrets *Secrets) ([]request.Output, error) {
	var state tfjson.State
	state.UseJSONNumber(true)
	if err := json.Unmarshal(src, &state); err != nil {
		return nil, fmt.Errorf("read the state: %w", err)
	}
	if state.Values == nil {
		return nil, nil
	}
	if err := secrets.learnModule(state.Values.RootModule); err != nil {
		return nil, err
	}
	var outputs []request.Output
	for _, name := range slices.Sorted(maps.Keys(state.Values.Outputs)) {
		output := state.Values.Outputs[name]
		if text := encode(output.Value); !output.Sensitive && secrets.Scrub(text) == text {
			outputs = append(outputs, request.Output{Name: name, Value: json.RawMessage(text)})
		}
	}
	return outputs, nil
}

func (s *Secrets) learnModule(module *tfjson.StateModule) error {
	if module == nil {
		return nil
	}
	for _, resource := range module.Resources {
		if resource.SensitiveValues == nil {
			continue
		}
		var marks any
		if err := json.Unmarshal(resource.SensitiveValues, &marks); err != nil {
			return fmt.Errorf("read the marks of %s: %w", resource.Address, err)
		}
		s.learn(resource.AttributeValues, marks)
	}
	for _, inner := range module.ChildModules {
		if err := s.learnModule(inner); err != nil {
			return err
		}
	}
	return nil
}
