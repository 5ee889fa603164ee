package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// maxDepth bounds the nesting of the engine's JSON. The cost of a value grows with the length of its path.
const maxDepth = 256

var errTooDeep = fmt.Errorf("it is nested more than %d levels deep", maxDepth)

// document is what Sutler reads of a plan. The engine's JSON repeats every object twice more, which would triple the memory.
type document struct {
	FormatVersion    string                     `json:"format_version"`
	TerraformVersion string                     `json:"terraform_version"`
	Timestamp        string                     `json:"timestamp"`
	Variables        variables                  `json:"variables"`
	ResourceDrift    resourceChanges            `json:"resource_drift"`
	ResourceChanges  resourceChanges            `json:"resource_changes"`
	OutputChanges    outputChanges              `json:"output_changes"`
	Checks           []tfjson.CheckResultStatic `json:"checks"`
	Config           struct {
		RootModule struct {
			Variables map[string]struct {
				Sensitive bool `json:"sensitive"`
			} `json:"variables"`
		} `json:"root_module"`
	} `json:"configuration"`
}

// These parts hold values, whose numbers only a Decoder keeps exact. A Decoder copies its input, so each gets no more than its part.
type (
	variables       map[string]*tfjson.PlanVariable
	resourceChanges []*tfjson.ResourceChange
	outputChanges   map[string]*tfjson.Change
)

func (v *variables) UnmarshalJSON(src []byte) error {
	return decodeExactly(src, (*map[string]*tfjson.PlanVariable)(v))
}

func (c *resourceChanges) UnmarshalJSON(src []byte) error {
	return decodeExactly(src, (*[]*tfjson.ResourceChange)(c))
}

func (c *outputChanges) UnmarshalJSON(src []byte) error {
	return decodeExactly(src, (*map[string]*tfjson.Change)(c))
}

func decodeExactly(src []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func readDocument(src []byte) (*document, error) {
	if tooDeep(src) {
		return nil, errTooDeep
	}
	var doc document
	if err := json.Unmarshal(src, &doc); err != nil {
		return nil, err
	}
	versioned := tfjson.Plan{FormatVersion: doc.FormatVersion}
	if err := versioned.Validate(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(doc.ResourceChanges, lacksChange) {
		return nil, errors.New("one of its resource_changes has no change")
	}
	doc.ResourceDrift = slices.DeleteFunc(doc.ResourceDrift, lacksChange)
	for name, change := range doc.OutputChanges {
		if change == nil {
			return nil, fmt.Errorf("its output %.100q has no change", name)
		}
	}
	return &doc, nil
}

func lacksChange(rc *tfjson.ResourceChange) bool { return rc == nil || rc.Change == nil }

// tooDeep reports whether JSON is nested beyond maxDepth.
func tooDeep(src []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(src) && depth <= maxDepth; i++ {
		switch c := src[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '{'):
			depth++
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth > maxDepth
}
