package forms

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// ValuesKeepingDrift guesses the values that would keep a drift, given the changes that would undo it. An attribute stands for a field if
// just one holds the value that git wants there, or just one of those is named in its path. What fits no field is left out,
// and the request's plan then names it as not kept.
func (f *Form) ValuesKeepingDrift(values tfvars.Values, undoing []plan.Change) tfvars.Values {
	guess := tfvars.Values{}
	maps.Copy(guess, values)
	effective := f.Effective(values)
	for _, change := range undoing {
		if change.Verb != plan.Update && change.Verb != plan.Replace {
			continue
		}
		for _, d := range differences(change.Attributes) {
			field, found := f.fieldFor(d, effective)
			if !found {
				continue
			}
			value, err := field.conform(d.keep(field.variable.OrDefault(guess[field.Name]), field.variable.Type))
			if err == nil {
				guess[field.Name] = value
			}
		}
	}
	return guess
}

// difference is how an attribute, or a list of plain values, has drifted. Either side is empty where nothing is set.
type difference struct {
	path string
	list bool
	// wanted are the values that git has there, and actual those that the real thing has in their place.
	wanted, actual []string
}

var elementPath = regexp.MustCompile(`^(.+)\[[0-9]+\]$`)

// differences turns changed attributes into differences. It takes the elements of a list together, since one that is added or
// removed moves the others. It leaves out what is hidden or not known.
func differences(attrs []plan.Attribute) []difference {
	var all []difference
	position := map[string]int{}
	for _, attr := range attrs {
		wanted, wantedShown := leafTexts(attr.After)
		actual, actualShown := leafTexts(attr.Before)
		if !wantedShown || !actualShown {
			continue
		}
		d := difference{path: attr.Path}
		if match := elementPath.FindStringSubmatch(attr.Path); match != nil {
			d = difference{path: match[1], list: true}
		}
		if _, seen := position[d.path]; !seen {
			position[d.path] = len(all)
			all = append(all, d)
		}
		merged := &all[position[d.path]]
		merged.wanted = append(merged.wanted, wanted...)
		merged.actual = append(merged.actual, actual...)
	}
	return all
}

// leafTexts gives a shown value as text, or nothing for one that is not set. shown is false for what is hidden or unknown.
func leafTexts(value string) (texts []string, shown bool) {
	if value == "" {
		return nil, true
	}
	if !json.Valid([]byte(value)) {
		return nil, false
	}
	text := value
	_ = json.Unmarshal([]byte(value), &text) // A number or a bool stays as it is.
	if text == "" {
		return nil, true
	}
	return []string{text}, true
}

// fieldFor finds the one field that the difference can be about.
func (f *Form) fieldFor(d difference, effective tfvars.Values) (Field, bool) {
	candidates := slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool {
		return field.Secret || !d.fits(field, effective[field.Name])
	})
	// Any blank field fits a value that git does not set, so only its name can tie it to the attribute.
	if len(candidates) > 1 || len(d.wanted) == 0 && !d.list {
		candidates = slices.DeleteFunc(candidates, func(field Field) bool {
			return !strings.Contains(d.path, strings.TrimSuffix(field.Name, "s"))
		})
	}
	if len(candidates) != 1 {
		return Field{}, false
	}
	return candidates[0], true
}

// fits reports whether a field with that value has what git wants at the attribute.
func (d difference) fits(field Field, value cty.Value) bool {
	switch {
	case len(d.wanted) > 0:
		return !slices.ContainsFunc(d.wanted, func(text string) bool { return !holds(value, text) })
	case len(d.actual) == 0:
		return false
	case d.list:
		return field.Control == LinesControl
	}
	return field.variable.Type.IsPrimitiveType() && (value.IsNull() || ctyval.Text(value) == "")
}

// keep gives a field's value the real thing's side of the difference.
func (d difference) keep(value cty.Value, ty cty.Type) cty.Value {
	if value.IsNull() && d.list {
		value = cty.EmptyTupleVal
	}
	switch {
	case !value.IsNull() && !value.Type().IsPrimitiveType():
		return d.keepInList(value)
	case len(d.actual) > 0:
		return cty.StringVal(d.actual[0])
	case ty == cty.String:
		return cty.StringVal("")
	}
	return cty.NullVal(ty)
}

// keepInList puts the actual values in the places of the wanted ones, and any that are left over at the end.
func (d difference) keepInList(list cty.Value) cty.Value {
	var items []cty.Value
	wanted, actual := slices.Clone(d.wanted), d.actual
	for _, item := range list.AsValueSlice() {
		i := slices.IndexFunc(wanted, func(text string) bool { return holds(item, text) })
		switch {
		case i < 0:
			items = append(items, item)
		case !item.Type().IsPrimitiveType():
			items = append(items, d.keepInList(item))
			wanted, actual = nil, nil
		case len(actual) > 0:
			items = append(items, cty.StringVal(actual[0]))
			wanted, actual = slices.Delete(wanted, i, i+1), actual[1:]
		default:
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	for _, text := range actual {
		items = append(items, cty.StringVal(text))
	}
	return cty.TupleVal(items)
}

// holds reports whether v is that text, or a list with it at any depth.
func holds(v cty.Value, text string) bool {
	switch {
	case v.IsNull() || ctyval.IsKeyed(v.Type()):
		return false
	case v.Type().IsPrimitiveType():
		return ctyval.Text(v) == text
	}
	return slices.ContainsFunc(v.AsValueSlice(), func(element cty.Value) bool { return holds(element, text) })
}
