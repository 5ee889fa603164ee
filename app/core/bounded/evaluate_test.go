package bounded_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tffunc"
)

// contextWith has a list of n names, and a text of 60 KB.
func contextWith(n int) *hcl.EvalContext {
	names := make([]cty.Value, n)
	for i := range names {
		names[i] = cty.StringVal(fmt.Sprint("host-", i))
	}
	return &hcl.EvalContext{Functions: tffunc.Table(), Variables: map[string]cty.Value{
		"names": cty.ListVal(names), "text": cty.StringVal(strings.Repeat("a", 60_000)), "unknown": cty.DynamicVal,
	}}
}

func expression(t *testing.T, src string) hcl.Expression {
	t.Helper()
	expr, diags := bounded.ParseExpression([]byte(src), "rule.tf")
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr
}

// doubling gives a value with 2 to the power of times leaves, in as many turns as times.
func doubling(start, double string, times int) string {
	return "[for x in [" + start + "] : " + nest("[for x in ["+double+"] : ", "x", "][0]", times) + "][0]"
}

func TestCostlyExpressionsEndAtALimit(t *testing.T) {
	const cube = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : a]]]"
	ctx := contextWith(8000)
	for src, want := range map[string]string{
		"try(can(" + cube + "), true)":                           "too much work",
		nest("try(", "1", ")", 60):                               "too much work",
		doubling("1", "[x, x]", 50):                              "too much work",
		doubling(`"a"`, `"${x}${x}"`, 50):                        "text grows",
		doubling("10", "x * x", 50):                              "a number",
		`floor(tonumber("1e600000000"))`:                         "a number",
		`floor("1p600000000")`:                                   "a number",
		`"1e600000000" % 7`:                                      "a number",
		`names["1e600000000"]`:                                   "a number",
		`names["1e${600000000}"]`:                                "a number",
		`sum([1, "1e-600000000"])`:                               "a number",
		`format("%d", "1e600000000")`:                            "a number",
		`lookup(tomap({ a = 1 }), "b", "1e600000000")`:           "a number",
		`jsondecode("1e-999999")`:                                "a number",
		`parseint(text, 16)`:                                     "a number",
		`jsondecode(replace(text, "a", "["))`:                    "too deep",
		`format("%%%[2]s%[1]d", "1e600000000", "a")`:             "a number",
		`format("%999999999d", 1)`:                               "text grows",
		`formatlist("%s%s", names, text)`:                        "too much work",
		`join(text, names)`:                                      "text grows",
		`replace(text, "a", text)`:                               "text grows",
		`replace(text, "/./", text)`:                             "too much work",
		`regexall("a*b|a", text)`:                                "too much work",
		`regex(text, "a")`:                                       "regular expression",
		`regex("a{1000}b{1000}c{1000}", text)`:                   "too much work",
		`[for a in names : [for b in names : b.missing]]`:        "too much work",
		`true ? [for i, a in names : [i, a][i % 2]] : []`:        "too much work",
		`toset([for i, a in names : 100000000000000000000 + i])`: "too much work",
	} {
		budget := bounded.NewBudget(nil)
		value, diags := budget.Evaluate(expression(t, src), ctx)
		if value.IsKnown() || bounded.Exceeded(diags) == nil || !strings.Contains(fmt.Sprint(budget.Err()), want) {
			t.Errorf("%.80s: got %.200v, want %q", src, diags, want)
		}
	}
}

var ordinary = []string{
	`format("%s-%02d", "12e4567", 3)`,
	`alltrue([for name in names : can(regex("^[a-z][a-z0-9-]*$", name))])`,
	`length(distinct(names)) == length(names) && length(toset(names)) > 0`,
	`[for i, name in names : names[i] if name != ""]`,
	`{ for name in names : substr(name, 0, 6) => upper(name)... }`,
	`length(names) > 0 ? join(",", formatlist("%s.example.com", names)) : null`,
	`"%{for name in names}${name} %{endfor}"`,
	`[for name in names : { id = name, (name) = 1 }][*].id`,
	`tolist(concat([for name in names : name], [1]))`,
	`max([for name in names : length(name)]...)`,
	`jsondecode(jsonencode(names))[0]`,
	`try(names[0].missing, -1, 2)`,
	`unknown ? names : []`,
	`true ? [for name in names : { id = name }] : []`,
	`false ? { for name in names : name => { id = name, none = null } } : {}`,
	`true ? { for name in names : name => { id = unknown } } : {}`,
	`[for name in names : name if unknown]`,
	`false && names.missing`,
	`names[length(names)]`,
	`lower(names)`,
	`nosuch(names)`,
	`max(unknown...)`,
}

func TestOrdinaryExpressionsGiveHCLsAnswerInAboutLinearWork(t *testing.T) {
	shortList, longList := contextWith(800), contextWith(8000)
	for _, src := range ordinary {
		expr, short, long := expression(t, src), bounded.NewBudget(nil), bounded.NewBudget(nil)
		want, wantDiags := expr.Value(shortList)
		got, diags := short.Evaluate(expr, shortList)
		if diags.HasErrors() != wantDiags.HasErrors() || !diags.HasErrors() && !got.RawEquals(want) {
			t.Errorf("%s gives %.200s (%v), and HCL %.200s (%v)", src, got.GoString(), diags, want.GoString(), wantDiags)
		}
		_, _ = long.Evaluate(expr, longList)
		if long.Err() != nil || long.Spent() > 15*short.Spent() {
			t.Errorf("%s takes %d steps, and %d for ten times the list (%v)", src, short.Spent(), long.Spent(), long.Err())
		}
	}
}

func TestEvaluationEndsSoonAfterItsCallerLeaves(t *testing.T) {
	cancel, ctx := make(chan struct{}), contextWith(1000)
	ctx.Functions["leave"] = function.New(&function.Spec{
		Type: function.StaticReturnType(cty.Bool),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) { close(cancel); return cty.True, nil },
	})
	budget := bounded.NewBudget(cancel)
	value, _ := budget.Evaluate(expression(t, "[leave(), [for a in names : [for b in names : 1]]]"), ctx)
	if value.IsKnown() || budget.Err() == nil || budget.Spent() > 50_000 {
		t.Errorf("it went on for %d steps, and ended with %v", budget.Spent(), budget.Err())
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, src := range append(ordinary, `floor(tonumber("1e600000000"))`, `format("%9d%[1]v", 1 / 3)`, doubling("1", "[x, x]", 3)) {
		f.Add(src)
	}
	ctx := contextWith(20)
	f.Fuzz(func(t *testing.T, src string) {
		expr, diags := bounded.ParseExpression([]byte(src), "")
		if diags.HasErrors() {
			return
		}
		budget := bounded.NewBudget(nil)
		got, diags := budget.Evaluate(expr, ctx)
		if budget.Err() != nil && strings.Contains(budget.Err().Error(), "longer than") {
			t.Fatal("the steps did not end it in time")
		}
		if diags.HasErrors() || !got.IsWhollyKnown() {
			return
		}
		if want, diags := expr.Value(ctx); diags.HasErrors() || !got.RawEquals(want) {
			t.Errorf("got %#v, and HCL gives %#v (%v)", got, want, diags)
		}
	})
}
