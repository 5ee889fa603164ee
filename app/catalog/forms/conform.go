package forms

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

const maxDepth = 32

var errTooDeep = fmt.Errorf("a value may nest %d levels deep at most", maxDepth)

// conform brings an answer to the field's type, as it will be written to the file.
func (f Field) conform(v cty.Value) (cty.Value, error) {
	v, err := f.conformAt(v, "", maxDepth)
	if err != nil {
		return cty.NilVal, err
	}
	if _, err := f.variable.Convert(v); err != nil {
		return cty.NilVal, fmt.Errorf("this does not fit the field: %w", err)
	}
	return v, nil
}

// conformAt converts the leaves of v and refuses attributes that the type lacks, which the engine would
// drop in silence. Unlike a conversion, it fills in no optional attribute. path leads from the field to v.
func (f Field) conformAt(v cty.Value, path string, depth int) (cty.Value, error) {
	fail := func(err error) (cty.Value, error) {
		if path != "" {
			err = fmt.Errorf("at %.200s: %w", strings.TrimPrefix(path, "."), err)
		}
		return cty.NilVal, err
	}
	switch ty := f.variable.Type; {
	case depth < 0:
		return cty.NilVal, errTooDeep
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType), nil
	case v.Type().IsPrimitiveType():
		v, err := f.conformPrimitive(v)
		if err != nil {
			return fail(err)
		}
		return v, nil
	case ty.IsPrimitiveType():
		return fail(fmt.Errorf("give a single %s here", ty.FriendlyName()))
	}
	var items []cty.Value
	attrs, keyed := map[string]cty.Value{}, ctyval.IsKeyed(v.Type())
	for key, element := range v.Elements() {
		part, step, err := f.part(key, keyed)
		if err != nil {
			return fail(err)
		}
		if f.Control == LinesControl && path == "" && element.Type() == cty.String && !element.IsNull() {
			if _, err := part.conformPrimitive(element); err != nil {
				return cty.NilVal, f.errorAt(element, step, err)
			}
		}
		element, err = part.conformAt(element, path+step, depth-1)
		if err != nil {
			return cty.NilVal, err
		}
		if keyed {
			attrs[key.AsString()] = element
		} else {
			items = append(items, element)
		}
	}
	if keyed {
		return cty.ObjectVal(attrs), nil
	}
	return cty.TupleVal(items), nil
}

// part returns the field for what stands at key in the field's value, and the step that leads there.
func (f Field) part(key cty.Value, keyed bool) (Field, string, error) {
	ty, inner := f.variable.Type, cty.DynamicPseudoType
	step := "[" + tfvars.Literal(key) + "]"
	switch {
	case f.Element != nil:
		return *f.Element, step, nil
	case ty.IsCollectionType():
		inner = ty.ElementType()
	case ty.IsObjectType() && keyed:
		name := key.AsString()
		if !ty.HasAttribute(name) {
			return f, "", fmt.Errorf("there is no attribute %.80q; check its spelling", name)
		}
		if i := slices.IndexFunc(f.Fields, func(part Field) bool { return part.Name == name }); i >= 0 {
			return f.Fields[i], "." + name, nil
		}
		inner, step = ty.AttributeType(name), "."+name
	case ty.IsTupleType() && !keyed:
		if i, _ := key.AsBigFloat().Int64(); int(i) < ty.Length() {
			inner = ty.TupleElementType(int(i))
		}
	}
	return Field{variable: &tfmodule.Variable{Type: inner}}, step, nil
}

func (f Field) conformPrimitive(v cty.Value) (cty.Value, error) {
	ty := f.variable.Type
	if err := checkDigits(v); err != nil || ty == cty.DynamicPseudoType {
		return v, err
	}
	v = f.matchChoice(v)
	var err error
	switch {
	case v.Type() == cty.String && ty == cty.Number:
		v, err = readNumber(v.AsString(), f.Unit)
	case v.Type() == cty.String && ty == cty.Bool:
		v, err = readBool(v.AsString())
	}
	if err != nil {
		return cty.NilVal, err
	}
	converted, err := bounded.Convert(v, ty)
	if err != nil {
		return cty.NilVal, fmt.Errorf("give a %s here", ty.FriendlyNameForConstraint())
	}
	return converted, checkDigits(converted)
}

// matchChoice returns the choice that v stands for, or else v. It forgives spaces, and capitals unless they tell two choices apart.
func (f Field) matchChoice(v cty.Value) cty.Value {
	if len(f.Choices) == 0 {
		return v
	}
	typed := strings.TrimSpace(ctyval.Text(v))
	var alike []string
	for _, choice := range f.Choices {
		if choice.Value == typed || choice.Value == ctyval.Text(v) {
			return cty.StringVal(choice.Value)
		}
		if strings.EqualFold(choice.Value, typed) {
			alike = append(alike, choice.Value)
		}
	}
	if len(alike) == 1 {
		return cty.StringVal(alike[0])
	}
	return v
}

// readBool brings the words that people use for a bool to "true" or "false".
func readBool(text string) (cty.Value, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return cty.StringVal("true"), nil
	case "false", "no", "off", "0":
		return cty.StringVal("false"), nil
	}
	return cty.NilVal, errors.New("give true or false")
}
