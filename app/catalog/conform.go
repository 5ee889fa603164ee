package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const maxDepth = 32

// conform brings an answer to the field's type, as it will be written to the file.
func (f Field) conform(v cty.Value) (cty.Value, error) {
	if f.Control == ChoiceControl && !v.IsNull() && v.Type().IsPrimitiveType() && checkSize(v) == nil {
		typed := strings.TrimSpace(plainText(v))
		i := slices.IndexFunc(f.Choices, func(c Choice) bool { return c.Value == typed })
		if i < 0 {
			i = slices.IndexFunc(f.Choices, func(c Choice) bool { return strings.EqualFold(c.Value, typed) })
		}
		if i >= 0 {
			v = cty.StringVal(f.Choices[i].Value)
		}
	}
	if f.Control == NumberControl && f.Unit != "" && !v.IsNull() && v.Type() == cty.String {
		typed, unit := strings.ToLower(strings.TrimSpace(v.AsString())), strings.ToLower(f.Unit)
		v = cty.StringVal(strings.TrimSuffix(strings.TrimSuffix(typed, unit), strings.TrimSuffix(unit, "s")))
	}
	v, err := conform(v, f.variable.typ, maxDepth)
	if err != nil {
		return cty.NilVal, err
	}
	if _, err := convert.Convert(v, f.variable.typ); err != nil {
		return cty.NilVal, fmt.Errorf("this does not fit the field: %w", err)
	}
	return v, nil
}

// conform converts the leaves of v and refuses attributes that ty lacks, which the engine would
// drop in silence. Unlike a conversion, it fills in no optional attribute.
func conform(v cty.Value, ty cty.Type, depth int) (cty.Value, error) {
	switch {
	case depth < 0:
		return cty.NilVal, fmt.Errorf("a value may nest %d levels deep at most", maxDepth)
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType), nil
	case v.Type().IsPrimitiveType():
		return conformPrimitive(v, ty)
	case ty.IsPrimitiveType():
		return cty.NilVal, fmt.Errorf("give a single %s here", ty.FriendlyName())
	}
	var items []cty.Value
	attrs := map[string]cty.Value{}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	for key, element := range v.Elements() {
		elementType := cty.DynamicPseudoType
		switch {
		case ty.IsCollectionType():
			elementType = ty.ElementType()
		case ty.IsTupleType() && len(items) < ty.Length():
			elementType = ty.TupleElementType(len(items))
		case ty.IsObjectType() && keyed && !ty.HasAttribute(key.AsString()):
			return cty.NilVal, fmt.Errorf("there is no attribute %q; check its spelling", key.AsString())
		case ty.IsObjectType() && keyed:
			elementType = ty.AttributeType(key.AsString())
		}
		element, err := conform(element, elementType, depth-1)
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

var (
	decimal     = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$`)
	commaNumber = regexp.MustCompile(`^[+-]?[0-9.]+(,[0-9.]+)+$`)
)

func conformPrimitive(v cty.Value, ty cty.Type) (cty.Value, error) {
	if v.Type() == cty.String && (ty == cty.Number || ty == cty.Bool) {
		text := strings.ToLower(strings.TrimSpace(v.AsString()))
		if ty == cty.Bool {
			text = cmp.Or(map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[text], text)
		}
		switch {
		case ty == cty.Bool && text != "true" && text != "false":
			return cty.NilVal, errors.New("give true or false")
		case ty == cty.Number && commaNumber.MatchString(text):
			return cty.NilVal, fmt.Errorf("the comma in %q could mark thousands or decimals. Write the number without it, with a point for decimals", text)
		case ty == cty.Number && !decimal.MatchString(text):
			return cty.NilVal, errors.New("give a number, in digits")
		}
		v = cty.StringVal(text)
	}
	if err := checkSize(v); err != nil || ty == cty.DynamicPseudoType {
		return v, err
	}
	converted, err := convert.Convert(v, ty)
	if err != nil {
		return cty.NilVal, fmt.Errorf("give a %s here", ty.FriendlyName())
	}
	return converted, checkSize(converted)
}

// checkSize refuses numbers such as 1e999999999, which take minutes and gigabytes to write out.
func checkSize(v cty.Value) error {
	if v.IsNull() || v.Type() != cty.Number {
		return nil
	}
	if n := v.AsBigFloat(); n.IsInf() || n.MantExp(nil) > 400 || n.MantExp(nil) < -400 {
		return errors.New("this number has too many digits")
	}
	return nil
}
