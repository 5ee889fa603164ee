package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/core/request"
)

// State is the part of a Terraform state that may be shown and stored.
type State struct {
	// Outputs leaves out those marked sensitive, and those named in Withheld.
	Outputs []request.Output
	// Withheld names the outputs that carry a sensitive value without being marked.
	Withheld []string
	// SecretOutputs are those that Secrets.WatchOutputs has named, in clear. They may only be stored encrypted.
	SecretOutputs []request.Output
	// Objects are not scrubbed.
	Objects []Object

	// values are the outputs that are not marked, in any shape that a module gives them.
	values  map[string]any
	secrets *Secrets
}

// publishable sorts values into the outputs that may be published and those that hold a secret.
func publishable(values map[string]any, secrets *Secrets) State {
	state := State{values: values, secrets: secrets}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if text := encode(values[name]); secrets.Scrub(text) != text {
			state.Withheld = append(state.Withheld, name)
		} else {
			state.Outputs = append(state.Outputs, request.Output{Name: name, Value: json.RawMessage(text)})
		}
	}
	return state
}

// Entry is what one output holds under a key. Each attribute of an object is an output of its own.
func (s State) Entry(output, key string) State {
	switch value := child(s.values[output], key).(type) {
	case nil:
		return State{}
	case map[string]any:
		return publishable(value, s.secrets)
	default:
		return publishable(map[string]any{output: value}, s.secrets)
	}
}

// ParseState reads a state as `show -json` prints it. It adds the state's sensitive values to secrets.
func ParseState(src []byte, secrets *Secrets) (State, error) {
	if tooDeep(src) {
		return State{}, fmt.Errorf("read the state: %w", errTooDeep)
	}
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
	values := map[string]any{}
	for name, output := range state.Values.Outputs {
		if output != nil && !output.Sensitive {
			values[name] = output.Value
		}
	}
	var secretOutputs []request.Output
	for _, name := range secrets.outputs {
		if output := state.Values.Outputs[name]; output != nil && output.Value != nil {
			secrets.learnOutput(name, output.Value)
			secretOutputs = append(secretOutputs, request.Output{Name: name, Value: json.RawMessage(encode(output.Value))})
		}
	}
	parsed := publishable(values, secrets)
	parsed.SecretOutputs = secretOutputs
	parsed.Objects = objectsOf(state.Values.RootModule)
	return parsed, nil
}

func (s *Secrets) learnModule(module *tfjson.StateModule) error {
	if module == nil {
		return nil
	}
	for _, resource := range module.Resources {
		if resource == nil || resource.SensitiveValues == nil {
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
