package bounded

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert gives what cty's convert.Convert gives, within a budget of its own. cty compares the type of each element of a
// collection with that of every other, which takes seconds for some thousands. This compares only those that differ.
func Convert(v cty.Value, want cty.Type) (cty.Value, error) {
	b := NewBudget(nil)
	defer b.startClock()()
	converted, err := b.convert(v, want)
	if b.err != nil {
		return cty.NilVal, b.err
	}
	return converted, err
}

func (b *Budget) convert(v cty.Value, want cty.Type) (cty.Value, error) {
	if want == cty.Number {
		b.checkNumeral(v)
	}
	if !b.spend(nodeSteps) {
		return cty.NilVal, b.err
	}
	ty := v.Type()
	isKeyed := ty.IsObjectType() || ty.IsMapType()
	becomesCollection := isSequence(ty) && (want.IsListType() || want.IsSetType()) || isKeyed && want.IsMapType()
	switch {
	case want == cty.DynamicPseudoType:
		return v, nil
	case !v.IsKnown() || v.IsNull():
		if ty != cty.DynamicPseudoType && want.HasDynamicTypes() && !b.spendUnifyingParts(ty) {
			return cty.NilVal, b.err
		}
		return convert.Convert(v, want)
	case ty.Equals(want.WithoutOptionalAttributesDeep()):
		return v, nil
	case ty.IsSetType() && !v.IsWhollyKnown():
		return convert.Convert(v, want)
	case becomesCollection && v.LengthInt() > 0:
		return b.toCollection(v, want)
	case ty.IsObjectType() && want.IsObjectType():
		return b.toObject(v, want)
	case ty.IsTupleType() && want.IsTupleType() && ty.Length() == want.Length():
		return b.toTuple(v, want)
	}
	return convert.Convert(v, want)
}

func isSequence(ty cty.Type) bool { return ty.IsTupleType() || ty.IsListType() || ty.IsSetType() }

func (b *Budget) toObject(v cty.Value, want cty.Type) (cty.Value, error) {
	attrs := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(want.AttributeTypes())) {
		switch {
		case v.Type().HasAttribute(name):
			attr, err := b.convert(v.GetAttr(name), want.AttributeType(name))
			if err != nil {
				return cty.NilVal, fmt.Errorf("attribute %q: %w", name, err)
			}
			attrs[name] = attr
		case want.AttributeOptional(name):
			b.spend(nodeSteps)
			attrs[name] = cty.NullVal(want.AttributeType(name).WithoutOptionalAttributesDeep())
		default:
			return cty.NilVal, fmt.Errorf("attribute %q is required", name)
		}
	}
	return cty.ObjectVal(attrs), nil
}

func (b *Budget) toTuple(v cty.Value, want cty.Type) (cty.Value, error) {
	elements := v.AsValueSlice()
	for i, element := range elements {
		converted, err := b.convert(element, want.TupleElementType(i))
		if err != nil {
			return cty.NilVal, fmt.Errorf("element %d: %w", i, err)
		}
		elements[i] = converted
	}
	return cty.TupleVal(elements), nil
}

func (b *Budget) toCollection(v cty.Value, want cty.Type) (cty.Value, error) {
	var keys []string
	var elements []cty.Value
	for key, element := range v.Elements() {
		if want.IsMapType() {
			keys = append(keys, key.AsString())
		}
		converted, err := b.convert(element, want.ElementType())
		if err != nil && want.IsMapType() {
			return cty.NilVal, fmt.Errorf("element %.80q: %w", key.AsString(), err)
		}
		if err != nil {
			return cty.NilVal, fmt.Errorf("element %d: %w", len(elements), err)
		}
		elements = append(elements, converted)
	}
	if want.ElementType().HasDynamicTypes() && !b.unify(elements, want) {
		return b.convertSlowly(v, want)
	}
	switch {
	case want.IsListType():
		return cty.ListVal(elements), nil
	case want.IsSetType():
		if !b.spendOnSet(elements) {
			return cty.NilVal, b.err
		}
		return cty.SetVal(elements), nil
	}
	byKey := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		byKey[key] = elements[i]
	}
	return cty.MapVal(byKey), nil
}

// unify converts the elements to one type. It reports false where only cty knows the answer.
func (b *Budget) unify(elements []cty.Value, want cty.Type) bool {
	var distinct []cty.Type
	for _, element := range elements {
		if !b.spend(int64(len(distinct))) {
			return false
		}
		if !slices.ContainsFunc(distinct, element.Type().Equals) {
			distinct = append(distinct, element.Type())
		}
	}
	if len(distinct) == 1 {
		return true
	}
	inner := want.ElementType()
	ctyUnifies := inner == cty.DynamicPseudoType || want.IsListType() || want.IsMapType() && !inner.IsTupleType()
	if !ctyUnifies || !b.spendUnifying(distinct) {
		return false
	}
	common, _ := convert.UnifyUnsafe(distinct)
	if common == cty.NilType || common.HasDynamicTypes() {
		return false
	}
	for i, element := range elements {
		converted, err := b.convert(element, common)
		if err != nil {
			return false
		}
		elements[i] = converted
	}
	return true
}

// convertSlowly leaves to cty the elements that have no plain common type, if the budget allows.
func (b *Budget) convertSlowly(v cty.Value, want cty.Type) (cty.Value, error) {
	b.weigh(v)
	if want.IsSetType() {
		b.spendOnSet(v.AsValueSlice())
	}
	if !b.spendUnifyingParts(v.Type()) {
		return cty.NilVal, b.err
	}
	return convert.Convert(v, want)
}

// spendOnSet pays for making a set and going through it once. Elements with one hash, as numbers that start with the same ten
// digits have, are each compared with all the others.
func (b *Budget) spendOnSet(elements []cty.Value) bool {
	buckets := map[int][]cty.Value{}
	for _, element := range elements {
		weight := b.weigh(element)
		if b.err != nil {
			return false
		}
		hash := element.Hash()
		b.spend(weight * (sortFactor(len(elements)) + int64(len(buckets[hash]))))
		if b.err == nil && !slices.ContainsFunc(buckets[hash], element.RawEquals) {
			buckets[hash] = append(buckets[hash], element)
		}
	}
	return b.err == nil
}
