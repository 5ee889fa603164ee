package plan

import (
	"encoding/json"
	"slices"
)

// WatchOutputs makes the values of those outputs secret, as soon as a plan or a state shows them. The attribute that such a value
// comes from need not be marked as sensitive.
func (s *Secrets) WatchOutputs(names ...string) { s.outputs = names }

// AddOutput makes an output's value secret, which is JSON.
func (s *Secrets) AddOutput(value json.RawMessage) {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return // The parts of an object, such as a user's name, may be published as other outputs.
	}
	s.Add(text)
}

func (s *Secrets) learnOutput(name string, value any) {
	if text, isText := value.(string); isText && slices.Contains(s.outputs, name) {
		s.Add(text)
	}
}

// progressTypes are the engine's messages that say no more than how far it has got.
var progressTypes = []string{
	"version", "planned_change", "change_summary", "outputs", "apply_start", "apply_progress", "apply_complete", "apply_errored",
	"provision_start", "provision_complete", "provision_errored",
}

// OnlyProgress reports that a line of the engine's -json output has no words of a provider or a provisioner, as LogLine shows it.
func OnlyProgress(line string) bool {
	var m struct {
		Type string `json:"type"`
	}
	return json.Unmarshal([]byte(line), &m) == nil && slices.Contains(progressTypes, m.Type)
}
