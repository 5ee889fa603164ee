package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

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
	if _, err := f.variable.convert(v); err != nil {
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
	switch ty := f.variable.typ; {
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
	attrs, keyed := map[string]cty.Value{}, isKeyed(v.Type())
	for key, element := range v.Elements() {
		part, step, err := f.part(key, keyed)
		if err != nil {
			return fail(err)
		}
		if element, err = part.conformAt(element, path+step, depth-1); err != nil {
			return cty.NilVal, err
		}
		if items = append(items, element); keyed {
			attrs[key.AsString()] = element
		}
	}
	if keyed {
		return cty.ObjectVal(attrs), nil
	}
	return cty.TupleVal(items), nil
}

// part returns the field for what stands at key in the field's value, and the step that leads there.
func (f Field) part(key cty.Value, keyed bool) (Field, string, error) {
	ty, inner, step := f.variable.typ, cty.DynamicPseudoType, "["+tfvars.Literal(key)+"]"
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
	return Field{variable: &variable{typ: inner}}, step, nil
}

func (f Field) conformPrimitive(v cty.Value) (cty.Value, error) {
	ty := f.variable.typ
	if err := checkSize(v); err != nil || ty == cty.DynamicPseudoType {
		return v, err
	}
	v, err := f.choose(v), error(nil)
	switch {
	case v.Type() == cty.String && ty == cty.Number:
		v, err = f.readNumber(v.AsString())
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
	return converted, checkSize(converted)
}

// choose forgives the spaces and capitals of a choice, unless capitals tell two choices apart.
func (f Field) choose(v cty.Value) cty.Value {
	if len(f.Choices) == 0 {
		return v
	}
	typed := strings.TrimSpace(plainText(v))
	var alike []string
	for _, choice := range f.Choices {
		if choice.Value == typed || choice.Value == plainText(v) {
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

func readBool(text string) (cty.Value, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	text = cmp.Or(map[string]string{"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}[text], text)
	if text != "true" && text != "false" {
		return cty.NilVal, errors.New("give true or false")
	}
	return cty.StringVal(text), nil
}

var (
	decimal       = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$`)
	commaNumber   = regexp.MustCompile(`^[+-]?[0-9.]+(,[0-9.]+)+$`)
	groupedNumber = regexp.MustCompile(`^[+-]?[0-9]{1,3}([\pZ_'][0-9]{3})+(\.[0-9]+)?$`)
	groupMark     = regexp.MustCompile(`[\pZ_']`)
	withUnit      = regexp.MustCompile(`^(.*[0-9.])\pZ*([^0-9]+)$`)
)

func (f Field) readNumber(text string) (cty.Value, error) {
	text = strings.TrimSpace(text)
	if match := withUnit.FindStringSubmatch(text); match != nil && f.Unit != "" && match[2] != "." {
		if !sameUnit(match[2], f.Unit) {
			return cty.NilVal, fmt.Errorf("give a number of %s: this field does not count in %.20s", f.Unit, match[2])
		}
		text = match[1]
	}
	switch {
	case groupedNumber.MatchString(text):
		text = groupMark.ReplaceAllString(text, "")
	case commaNumber.MatchString(text):
		return cty.NilVal, fmt.Errorf("the comma in %.40q could mark thousands or decimals. Write the number without it, with a point for decimals", text)
	case !decimal.MatchString(text):
		return cty.NilVal, errors.New("give a number, in digits")
	}
	if len(text) > maxDigits {
		return cty.NilVal, errDigits
	}
	return cty.StringVal(text), nil
}

// sameUnit takes day for days and GiB for Gi, but not m for ms, nor MBps for Mbps. All in lower case, b may be either.
func sameUnit(typed, unit string) bool {
	stem := func(text string) string {
		if text = strings.Replace(strings.ToLower(text), "ib", "i", 1); len(text) > 3 {
			return strings.TrimSuffix(text, "s")
		}
		return text
	}
	bytesForBits := strings.Contains(typed, "B") && strings.Contains(unit, "b") || strings.Contains(typed, "b") && strings.Contains(unit, "B")
	return stem(typed) == stem(unit) && (!bytesForBits || typed == strings.ToLower(typed) || len(unit) > 4)
}

// maxDigits is well within the 154 that the engine keeps.
const maxDigits = 120

var errDigits = fmt.Errorf("this number has too many digits: %d at most", maxDigits)

// checkSize refuses a number that would be rounded, or that, like 1e999999999, takes minutes and gigabytes to write out.
func checkSize(v cty.Value) error {
	if v.IsNull() || v.Type() != cty.Number {
		return nil
	}
	n := v.AsBigFloat()
	if n.IsInf() || n.MantExp(nil) > 400 || n.MantExp(nil) < -400 {
		return errDigits
	}
	if len(tfvars.NumberText(n)) > maxDigits && strings.IndexByte(n.Text('e', -1), 'e') > maxDigits+2 {
		return errDigits
	}
	return nil
}
