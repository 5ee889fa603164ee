package plan

import (
	"encoding/json"
	"fmt"
)

// Mask returns a plan's JSON with Hidden in the place of its sensitive texts. secrets are those that Parse has learnt of that plan.
//
// It goes by the engine's marks, and by the copies that the state holds without a mark. It does not search the new values for the
// text of a secret: a requester could then hide any value from a policy, by giving that value as a secret too.
func Mask(src []byte, secrets *Secrets) ([]byte, error) {
	var doc map[string]any
	if err := decodeExactly(src, &doc); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	m := masker{secrets: secrets, copies: map[string]bool{}}
	m.values(child(doc["prior_state"], "values"), true)
	for _, list := range []string{"resource_drift", "resource_changes"} {
		for _, step := range stepsOf(doc[list]) {
			m.change(child(child(doc[list], step), "change"), list == "resource_drift")
		}
	}
	for _, name := range stepsOf(doc["output_changes"]) {
		m.change(child(doc["output_changes"], name), false)
	}
	m.values(doc["planned_values"], false)
	declared := child(child(doc["configuration"], "root_module"), "variables")
	for _, name := range stepsOf(doc["variables"]) {
		m.attribute(child(doc["variables"], name), "value", child(child(declared, name), "sensitive"), false)
		m.attribute(child(declared, name), "default", child(child(declared, name), "sensitive"), false)
	}
	return json.Marshal(doc)
}

// masker is one run of Mask. Where its methods take read, that is true for values that were read from the state or from a server.
type masker struct {
	secrets *Secrets
	// copies are the texts without a mark that were read, and that hold a secret.
	copies map[string]bool
}

func (m masker) change(change any, read bool) {
	m.attribute(change, "before", child(change, "before_sensitive"), true)
	m.attribute(change, "after", child(change, "after_sensitive"), read)
}

func (m masker) values(values any, read bool) {
	m.module(child(values, "root_module"), read)
	outputs := child(values, "outputs")
	for _, name := range stepsOf(outputs) {
		output := child(outputs, name)
		m.attribute(output, "value", child(output, "sensitive"), read)
	}
}

func (m masker) module(module any, read bool) {
	resources, modules := child(module, "resources"), child(module, "child_modules")
	for _, step := range stepsOf(resources) {
		resource := child(resources, step)
		m.attribute(resource, "values", child(resource, "sensitive_values"), read)
	}
	for _, step := range stepsOf(modules) {
		m.module(child(modules, step), read)
	}
}

func (m masker) attribute(owner any, name string, marks any, read bool) {
	if object, isObject := owner.(map[string]any); isObject && object[name] != nil {
		object[name] = m.value(object[name], marks, read)
	}
}

func (m masker) value(value, marks any, read bool) any {
	marksOf := func(step any) any {
		if marks == true {
			return true
		}
		return child(marks, step)
	}
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = m.value(v[key], marksOf(key), read)
		}
	case []any:
		for i := range v {
			v[i] = m.value(v[i], marksOf(i), read)
		}
	case string:
		return m.text(v, marks == true, read)
	}
	return value
}

func (m masker) text(text string, marked, read bool) string {
	if marked {
		return Hidden
	}
	if !read && !m.copies[text] {
		return text
	}
	scrubbed := m.secrets.Scrub(text)
	m.copies[text] = scrubbed != text
	return scrubbed
}
