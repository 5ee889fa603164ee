package bounded

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

func TestAnExpressionInJSONHasTheValueThatHCLGivesIt(t *testing.T) {
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"team": cty.StringVal("alpha")}}
	for _, text := range []string{
		`null`, `1.5`, `"${team}-logs"`, `"${unknown}"`,
		`[]`, `[1, "${team}", [true]]`, `["${"]`,
		`{}`, `{"${team}": {"size": "${1 + 1}"}}`, `{"key": "${"}`,
	} {
		expr, diags := ParseJSONExpression([]byte(text), "values.json")
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		// Without a scope, strings are no templates.
		for _, ctx := range []*hcl.EvalContext{nil, scope} {
			want, wantDiags := expr.Value(ctx)
			got, diags := NewBudget(nil).Evaluate(expr, ctx)
			if diags.HasErrors() != wantDiags.HasErrors() || !diags.HasErrors() && !got.RawEquals(want) {
				t.Errorf("%s, with a scope: %t\ngot  %#v, %v\nwant %#v, %v", text, ctx != nil, got, diags, want, wantDiags)
			}
		}
	}
}
