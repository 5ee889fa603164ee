package plan

import (
	"encoding/json"
	"fmt"
	"strings"
)

// shortestCopy is the length from which Mask finds an unmarked copy of a secret. A shorter one may be a word that a policy looks for.
const shortestCopy = 16

// Mask returns a plan's JSON with Hidden in the place of its sensitive texts. secrets are those that Parse has learnt of that plan.
//
// It goes by the engine's marks, and also hides the unmarked copies that the state holds already. It does not search the new values
// for the text of a secret: a requester could then hide any value from a policy, by giving that value as a secret too.
func Mask(src []byte, secrets *Secrets) ([]byte, error) {
	var doc map[string]any
	if err := decodeExactly(src, &doc); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	read := masker{secrets: secrets, copies: map[string]bool{}, read: true}
	planned := masker{secrets: secrets, copies: read.copies}
	read.values(child(doc["prior_state"], "values"))
	for _, rc := range elements(doc["resource_drift"]) {
		read.change(child(rc, "change"), child(rc, "address"))
	}
	for _, rc := range elements(doc["resource_changes"]) {
		planned.change(child(rc, "change"), child(rc, "address"))
	}
	for _, name := range stepsOf(doc["output_changes"]) {
		planned.change(child(doc["output_changes"], name), name)
	}
	planned.values(doc["planned_values"])
	declared := child(child(doc["configuration"], "root_module"), "variables")
	for _, name := range stepsOf(declared) {
		marks := child(child(declared, name), "sensitive")
		planned.attribute(child(doc["variables"], name), "value", marks, "var")
		planned.attribute(child(declared, name), "default", marks, "var")
	}
	return json.Marshal(doc)
}

func elements(v any) []any {
	list, _ := v.([]any)
	return list
}

// masker is one run of Mask. The place that its methods take is an object's address or an output's name, and a path into its value.
type masker struct {
	secrets *Secrets
	// read is true for values that were read from the state or from a server, and false for those that are to be written.
	read bool
	// copies has each text that was read, with its place.
	copies map[string]bool
}

func (m masker) change(change, place any) {
	before := m
	before.read = true
	before.attribute(change, "before", child(change, "before_sensitive"), place)
	m.attribute(change, "after", child(change, "after_sensitive"), place)
}

func (m masker) values(values any) {
	m.module(child(values, "root_module"))
	outputs := child(values, "outputs")
	for _, name := range stepsOf(outputs) {
		output := child(outputs, name)
		m.attribute(output, "value", child(output, "sensitive"), name)
	}
}

func (m masker) module(module any) {
	for _, resource := range elements(child(module, "resources")) {
		m.attribute(resource, "values", child(resource, "sensitive_values"), child(resource, "address"))
	}
	for _, inner := range elements(child(module, "child_modules")) {
		m.module(inner)
	}
}

func (m masker) attribute(owner any, name string, marks, place any) {
	if object, isObject := owner.(map[string]any); isObject && object[name] != nil {
		object[name] = m.value(object[name], marks, fmt.Sprint(place))
	}
}

func (m masker) value(value, marks any, place string) any {
	inner := func(step any) any {
		innerMarks := marks
		if marks != true {
			innerMarks = child(marks, step)
		}
		return m.value(child(value, step), innerMarks, fmt.Sprintf("%s/%#v", place, step))
	}
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = inner(key)
		}
	case []any:
		for i := range v {
			v[i] = inner(i)
		}
	case string:
		if marks == true {
			return Hidden
		}
		return m.unmarked(v, place)
	}
	return value
}

func (m masker) unmarked(text, place string) string {
	found := m.secrets.foundIn(text)
	if len(found) == 0 {
		return text
	}
	placed := place + "=" + text
	if !m.read && !m.copies[placed] {
		return text
	}
	m.copies[placed] = true
	for _, secret := range found {
		if len(secret) >= shortestCopy {
			text = strings.ReplaceAll(text, secret, Hidden)
		}
	}
	return text
}
