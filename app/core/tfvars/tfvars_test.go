package tfvars_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func awkwardText(t *rapid.T) string {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\r", "for", "null", "<<EOT", "#", "\u2028", "\ufeff"}))
	return strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
}

func anyValue(t *rapid.T, depth int) cty.Value {
	switch rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "shape") {
	case 0:
		return cty.NullVal(cty.DynamicPseudoType)
	case 1:
		return cty.BoolVal(rapid.Bool().Draw(t, "bool"))
	case 2:
		return cty.MustParseNumberVal(rapid.StringMatching(`-?[1-9][0-9]{0,30}(\.[0-9]{1,10})?`).Draw(t, "number"))
	case 3:
		return cty.StringVal(awkwardText(t))
	case 4:
		items := make([]cty.Value, rapid.IntRange(0, 3).Draw(t, "items"))
		for i := range items {
			items[i] = anyValue(t, depth-1)
		}
		return cty.TupleVal(items)
	}
	attrs := map[string]cty.Value{}
	for range rapid.IntRange(0, 3).Draw(t, "attributes") {
		attrs[cty.NormalizeString(awkwardText(t))] = anyValue(t, depth-1)
	}
	return cty.ObjectVal(attrs)
}

func TestAnyValueReadsBackTheSame(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		value := anyValue(t, 3)
		text, err := tfvars.Write("", tfvars.Values{"v": value}, nil)
		if err != nil {
			t.Fatalf("%#v: %v", value, err)
		}
		if back, err := tfvars.Parse("", []byte(text)); err != nil || len(back) != 1 || !back["v"].RawEquals(value) {
			t.Fatalf("%#v was written as\n%s\nand read as %#v (%v)", value, text, back, err)
		}
	})
}

func TestWriteKeepsWhatItNeedNotChange(t *testing.T) {
	const src = "# Ours.\nsize = 1 # Small.\ntags = { a = \"b\" }\nold  = true"
	values, err := tfvars.Parse("", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	if same, _ := tfvars.Write(src, values, nil); same != src {
		t.Errorf("the same values changed the file to:\n%s", same)
	}
	delete(values, "old")
	values["size"], values["z"], values["a"] = cty.NumberIntVal(2), cty.StringVal("a\u200bb"), cty.NullVal(cty.String)
	const want = "# Ours.\nsize = 2 # Small.\ntags = { a = \"b\" }\nz    = \"a\\u200bb\"\na    = null\n"
	if got, err := tfvars.Write(src, values, []string{"z", "a"}); got != want {
		t.Errorf("got (%v):\n%s\nwant:\n%s", err, got, want)
	}
}
