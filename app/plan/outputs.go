package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/request"
)

// State is what may be told of a state.
type State struct {
	// Outputs leaves out those marked sensitive, and those named in Withheld.
	Outputs []request.Output
	// Withheld names the outputs that carry a sensitive value without being marked.
	Withheld []string
}

// ParseState reads a state as `show -json` prints it. It adds the state's sensitive values to secrets.
func ParseState(src []byte, secrets *Secrets) (State, error) {
	var state tfjson.State
	state.UseJSONNumber(true)
	if err := json.Unmarshal(src, &state); err != nil {
		return State{}, fmt.Errorf("read the state: %w", err)
	}
	if state.Values == nil {
		return State{}, nil
	}
	if err := secrets.learnModule(state.Values.RootModule); err != nil {
		return State{}, err
	}
	var parsed State
	for _, name := range slices.Sorted(maps.Keys(state.Values.Outputs)) {
		output := state.Values.Outputs[name]
		switch text := encode(output.Value); {
		case output.Sensitive:
		case secrets.Scrub(text) != text:
			parsed.Withheld = append(parsed.Withheld, name)
		default:
			parsed.Outputs = append(parsed.Outputs, request.Output{Name: name, Value: json.RawMessage(text)})
		}
	}
	return parsed, nil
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
