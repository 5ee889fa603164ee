package bounded_test

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func anyType(t *rapid.T, depth int) cty.Type {
	if depth == 0 {
		return rapid.SampledFrom([]cty.Type{cty.String, cty.Number, cty.Bool, cty.DynamicPseudoType}).Draw(t, "leaf")
	}
	a, b := anyType(t, depth-1), anyType(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	return rapid.SampledFrom([]cty.Type{
		cty.List(a), cty.Set(a), cty.Map(a), cty.Tuple([]cty.Type{a, b}), b,
		cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": a, "b": b}, []string{"b"}),
	}).Draw(t, "type")
}

// writtenFor draws a value as a file would have it, which mostly fits the type.
func writtenFor(t *rapid.T, ty cty.Type) cty.Value {
	chance := rapid.IntRange(0, 11).Draw(t, "chance")
	switch {
	case chance == 11:
		return cty.NullVal(cty.DynamicPseudoType)
	case ty == cty.DynamicPseudoType && chance > 5:
		return writtenFor(t, anyType(t, 1))
	case ty.IsListType() || ty.IsSetType():
		var items []cty.Value
		for range chance % 4 {
			items = append(items, writtenFor(t, ty.ElementType()))
		}
		return cty.TupleVal(items)
	case ty.IsTupleType():
		return cty.TupleVal([]cty.Value{writtenFor(t, ty.TupleElementType(0)), writtenFor(t, ty.TupleElementType(1))})
	case ty.IsMapType() || ty.IsObjectType():
		attrs := map[string]cty.Value{}
		for _, name := range []string{"a", "b"}[:(chance+1)%3] {
			if ty.IsMapType() {
				attrs[name] = writtenFor(t, ty.ElementType())
			} else {
				attrs[name] = writtenFor(t, ty.AttributeType(name))
			}
		}
		return cty.ObjectVal(attrs)
	case ty == cty.Bool:
		return rapid.SampledFrom([]cty.Value{cty.True, cty.StringVal("false")}).Draw(t, "bool")
	}
	return rapid.SampledFrom([]cty.Value{cty.StringVal("1"), cty.NumberIntVal(2), cty.StringVal("x"), cty.True}).Draw(t, "leaf")
}

func TestConvertAgreesWithCty(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		ty := anyType(t, rapid.IntRange(1, 3).Draw(t, "depth"))
		given := writtenFor(t, ty)
		want, wantErr := convert.Convert(given, ty)
		got, err := bounded.Convert(given, ty)
		if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
			t.Fatalf("%#v as %#v\ngives %#v (%v)\nand in cty %#v (%v)", given, ty, got, err, want, wantErr)
		}
	})
}

func TestALongListOfMixedValuesIsConverted(t *testing.T) {
	given := cty.TupleVal(slices.Repeat([]cty.Value{cty.StringVal("a"), cty.NumberIntVal(1)}, 15_000))
	got, err := bounded.Convert(given, cty.List(cty.DynamicPseudoType))
	if err != nil || !got.Type().Equals(cty.List(cty.String)) || got.LengthInt() != 30_000 {
		t.Errorf("got %#v (%v)", got.Type(), err)
	}
}

func TestATextIsNotConvertedToANumberOutOfRange(t *testing.T) {
	_, err := bounded.Convert(cty.TupleVal([]cty.Value{cty.StringVal("1e600000000")}), cty.Set(cty.Number))
	if bounded.Exceeded(err) == nil {
		t.Errorf("got %v", err)
	}
}
