package bounded

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// spendUnifying pays for cty's search for a common type. That goes attribute by attribute through objects of one shape, and
// position by position through tuples of one length. Otherwise it compares each type with every other, and then all their parts.
func (b *Budget) spendUnifying(types []cty.Type) bool {
	if len(types) < 2 || !b.spend(int64(len(types))) {
		return b.err == nil
	}
	first := types[0]
	column := func(part func(cty.Type) cty.Type) []cty.Type {
		parts := make([]cty.Type, len(types))
		for i, ty := range types {
			parts[i] = part(ty)
		}
		return parts
	}
	alike := !slices.ContainsFunc(types, func(ty cty.Type) bool { return !sameShape(first, ty) })
	switch {
	case alike && first.IsObjectType():
		for name := range first.AttributeTypes() {
			b.spendUnifying(column(func(ty cty.Type) cty.Type { return ty.AttributeType(name) }))
		}
	case alike:
		for i := range first.Length() {
			b.spendUnifying(column(func(ty cty.Type) cty.Type { return ty.TupleElementType(i) }))
		}
	default:
		if !b.spend(int64(len(types)) * int64(len(types)) / 4) {
			return false
		}
		var parts []cty.Type
		for _, ty := range types {
			parts = append(parts, typeParts(ty)...)
		}
		b.spendUnifying(parts)
	}
	return b.err == nil
}

// spendUnifyingParts allows for each tuple and object in ty to become a collection.
func (b *Budget) spendUnifyingParts(ty cty.Type) bool {
	parts := typeParts(ty)
	b.spendUnifying(parts)
	for _, part := range parts {
		if !b.spend(1) || !b.spendUnifyingParts(part) {
			return false
		}
	}
	return b.err == nil
}

// sameShape is true for tuples of one length, and for objects with the same attributes.
func sameShape(a, b cty.Type) bool {
	if a.IsTupleType() && b.IsTupleType() {
		return a.Length() == b.Length()
	}
	if !a.IsObjectType() || !b.IsObjectType() || len(a.AttributeTypes()) != len(b.AttributeTypes()) {
		return false
	}
	for name := range a.AttributeTypes() {
		if !b.HasAttribute(name) {
			return false
		}
	}
	return true
}

// commonCollection finds the common type of the results in `c ? [for ...] : []` and its like, where all elements have one type.
func commonCollection(a, b cty.Type) (cty.Type, bool) {
	const few = 32 // HCL is quick enough with these.
	parts := slices.Concat(typeParts(a), typeParts(b))
	differs := func(ty cty.Type) bool { return !ty.Equals(parts[0]) }
	if sameShape(a, b) || len(parts) < few || parts[0] == cty.DynamicPseudoType || slices.ContainsFunc(parts, differs) {
		return cty.NilType, false
	}
	switch {
	case (a.IsTupleType() || a.IsListType()) && (b.IsTupleType() || b.IsListType()):
		return cty.List(parts[0]), true
	case (a.IsObjectType() || a.IsMapType()) && (b.IsObjectType() || b.IsMapType()):
		return cty.Map(parts[0]), true
	}
	return cty.NilType, false
}
