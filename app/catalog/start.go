package catalog

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/tfvars"
)

// Filled is base with each of the form's fields as Start has it. What the form does not ask for stays.
func (f *Form) Filled(base tfvars.Values) tfvars.Values {
	if f.Start == nil {
		return base
	}
	values := tfvars.Values{}
	maps.Copy(values, base)
	for _, field := range f.Fields {
		if delete(values, field.Name); f.Start[field.Name] != cty.NilVal {
			values[field.Name] = f.Start[field.Name]
		}
	}
	return values
}

// checkStart holds what was filled in to the fields' types, which may differ from where it came from.
func (f *Form) checkStart(v *Verdict, base tfvars.Values, answered []string) {
	for _, field := range f.changed(base, v.Values) {
		value := v.Values[field.Name]
		if value == cty.NilVal || slices.Contains(answered, field.Name) && !tfvars.Same(value, f.Start[field.Name]) {
			continue
		}
		if _, err := field.conform(value); err != nil {
			v.complain(field.Name, problemAt(field.Name, err).Message)
		}
	}
}

// Drifted guesses the values that would keep a drift, given the changes that would undo it. An attribute stands for a field if
// just one holds the value that git wants there, or just one of those is named in its path.
func (f *Form) Drifted(values tfvars.Values, undoing []plan.Change) tfvars.Values {
	guess, effective := maps.Clone(values), f.Effective(values)
	for _, change := range undoing {
		for _, attr := range change.Attributes {
			wanted, actual := leafText(attr.After), leafText(attr.Before)
			if change.Verb != plan.Update && change.Verb != plan.Replace || wanted == "" || actual == "" {
				continue
			}
			holders := slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return !holds(effective[field.Name], wanted) })
			if len(holders) > 1 {
				holders = slices.DeleteFunc(holders, func(field Field) bool { return !strings.Contains(attr.Path, strings.TrimSuffix(field.Name, "s")) })
			}
			if len(holders) != 1 {
				continue
			}
			field := holders[0]
			if value, err := field.conform(replaced(field.variable.orDefault(guess[field.Name]), wanted, actual)); err == nil {
				guess[field.Name] = value
			}
		}
	}
	return guess
}

// leafText is "" for what is hidden, unknown or not set.
func leafText(shown string) string {
	if !json.Valid([]byte(shown)) {
		return ""
	}
	text := shown
	_ = json.Unmarshal([]byte(shown), &text) // A number or a bool stays as it is.
	return text
}

func holds(v cty.Value, text string) bool {
	switch {
	case v.IsNull() || isKeyed(v.Type()):
		return false
	case v.Type().IsPrimitiveType():
		return plainText(v) == text
	}
	return slices.ContainsFunc(v.AsValueSlice(), func(element cty.Value) bool { return holds(element, text) })
}

func replaced(v cty.Value, old, text string) cty.Value {
	switch {
	case !holds(v, old):
		return v
	case v.Type().IsPrimitiveType():
		return cty.StringVal(text)
	}
	items := v.AsValueSlice()
	for i, item := range items {
		items[i] = replaced(item, old, text)
	}
	return cty.TupleVal(items)
}
