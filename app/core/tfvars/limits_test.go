package tfvars_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func TestAVarFilePastALimitIsRefusedWithItsLine(t *testing.T) {
	deep := strings.Repeat("[", 30_000) + strings.Repeat("]", 30_000)
	loops := strings.Repeat("[for x in [0,1,2,3,4,5,6,7,8,9] : ", 12) + "x" + strings.Repeat("]", 12)
	for name, src := range map[string]string{
		"deep.tfvars": "\na = " + deep, "deep.tfvars.json": "{\n\"a\": " + deep + "}", "loops.tfvars": "\na = " + loops, "huge.tfvars": "\na = 1e600000000",
	} {
		if _, err := tfvars.Read(name, src); !strings.HasPrefix(fmt.Sprint(err), name+":2: Past a limit") {
			t.Errorf("%s gives %.200v", name, err)
		}
	}
}

func TestALongListInAnEntryIsEmptiedWithoutAPassForEachElement(t *testing.T) {
	var list strings.Builder
	for i := range 12_000 { // More than the editor has passes.
		fmt.Fprintf(&list, "      %d,\n", i)
	}
	src := "buckets = {\n  a = {\n    # Kept.\n    ports = [\n" + list.String() + "    ]\n    old = 1\n  }\n}\n"
	want := "buckets = {\n  a = {\n    # Kept.\n    ports = [7]\n  }\n}\n"
	if got := put(t, "a.tfvars", src, "a", valuesOf(t, "ports = [7]")); got != want {
		t.Errorf("got:\n%.500s", got)
	}
}

func TestANumberIsWrittenAsTheEngineWritesIt(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,20}(\.[0-9]{1,20})?(e-?[0-9]{1,3})?`).Draw(t, "number")
		for _, v := range []cty.Value{cty.MustParseNumberVal(text), cty.NumberFloatVal(rapid.Float64().Draw(t, "float"))} {
			if got, want := tfvars.NumberText(v.AsBigFloat()), v.AsBigFloat().Text('f', -1); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}
