package bounded_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

func nest(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

// loops has 10 to the power of depth turns, and needs no function.
func loops(depth int) string { return nest("[for x in [0,1,2,3,4,5,6,7,8,9] : ", "x", "]", depth) }

type source struct{ name, text, want string }

func pastALimit() map[string]source {
	const many = 30_000
	return map[string]source{
		"lists":                  {"a.tf", "a = " + nest("[", "", "]", many), "too deep"},
		"lists left open":        {"a.tf", "a = " + strings.Repeat("[)", many), "too deep"},
		"objects":                {"a.tf", "a = " + nest("{a=", "1", "}", many), "too deep"},
		"calls":                  {"a.tf", "a = " + nest("f(", "1", ")", many), "too deep"},
		"blocks":                 {"a.tf", nest("a {\n", "", "}\n", many), "too deep"},
		"blocks that seem ended": {"a.tf", strings.Repeat("a {\nx = 1 1 }\n", many), "too many blocks"},
		"interpolations":         {"a.tf", "a = " + nest(`"${`, "1", `}"`, many), "too deep"},
		"directives":             {"a.tf", `a = "` + nest("%{if true}", "", "%{endif}", many) + `"`, "too deep"},
		"negations":              {"a.tf", "a = " + strings.Repeat("!", many) + "true", "too many operators"},
		"negations over lines":   {"a.tf", "a = (" + strings.Repeat("-\n", many) + "1)", "too many operators"},
		"conditionals":           {"a.tf", "a = " + strings.Repeat("true ? 1 : ", many) + "1", "too many operators"},
		"splats":                 {"a.tf", "a = b" + strings.Repeat("[*]", many), "too many operators"},
		"signs":                  {"a.tf", `a = "` + strings.Repeat("$ ", 100_000) + `"`, "too many lines"},
		"tokens":                 {"a.tf", "a = [" + strings.Repeat("0,", 600_000) + "]", "too large"},
		"bytes":                  {"a.tf", "#" + strings.Repeat("a", bounded.MaxSource), "too large"},
		"a huge number":          {"a.tf", "a = 1e600000000", "a number"},
		"a tiny number":          {"a.tf", "a = 1e-999999", "a number"},
		"a long number":          {"a.tf", "a = " + strings.Repeat("1", many), "a number"},
		"a computed number":      {"a.tfvars", `a = "${1 * "1e600000000"}x"`, "a number"},
		"constant loops":         {"a.tfvars", "a = { b = [" + loops(12) + "] }", "too much work"},
		"loops in a type":        {"a.tf", "variable \"a\" {\ntype = object({a = optional(any, " + loops(12) + ")})\n}", "too much work"},
		"JSON lists":             {"a.json", `{"a":` + nest("[", "", "]", many) + "}", "too deep"},
		"a swallowed quote":      {"a.json", "{\"a\": [\"\u0600\", \"," + strings.Repeat("[", many) + `"]}`, "too deep"},
		"a JSON number":          {"a.json", `{"a": 1e999999}`, "a number"},
		"a JSON template":        {"a.tf.json", `{"a": "${` + nest("[", "", "]", many) + `}"}`, "too deep"},
		"a JSON type":            {"a.tf.json", `{"type": "` + nest("(", "any", ")", many) + `"}`, "too deep"},
	}
}

func TestAFilePastALimitIsRefusedWithItsPlace(t *testing.T) {
	for what, tt := range pastALimit() {
		_, diags := bounded.ParseFile(tt.name, []byte(tt.text))
		if bounded.Exceeded(diags) == nil || !strings.Contains(diags.Error(), tt.want) || !strings.HasPrefix(diags.Error(), tt.name+":") {
			t.Errorf("%s: got %.200v, want %q", what, diags, tt.want)
		}
	}
}

func TestALongFileIsNotTakenForADeepOne(t *testing.T) {
	const many = 3_000
	repeat := func(format string) string {
		var b strings.Builder
		for i := range many {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for what, tt := range map[string]source{
		"attributes":       {name: "a.tf", text: repeat("a%d = -1 + var.b[0]\n")},
		"blocks":           {name: "a.tf", text: repeat("resource \"a\" \"b%d\" {}\n")},
		"a list":           {name: "a.tf", text: "a = [" + repeat("[-%d],") + "]"},
		"keys with colons": {name: "a.tf", text: "a = {\n" + repeat("\"k%d\" : { b : -1 }\n") + "}"},
		"a heredoc":        {name: "a.tf", text: "a = <<EOT\n" + repeat("%d ${b} %%{if c}d%%{endif}\n") + "EOT\n"},
		"brackets in text": {name: "a.tf", text: `a = "` + repeat("[%d") + `" # ` + repeat("(%d")},
		"a commit's hash":  {name: "a.tf", text: `a = { "12e45678" = 1 }["12e45678"]`},
		"the deepest":      {name: "a.tf", text: "a = " + nest("[", "1e308, 5e-324", "]", bounded.MaxDepth)},
		"JSON text":        {name: "a.tfvars.json", text: `{"a": "\"${` + repeat("[%d") + ` 1e999999"}`},
	} {
		if _, diags := bounded.ParseFile(tt.name, []byte(tt.text)); diags.HasErrors() {
			t.Errorf("%s: %v", what, diags)
		}
	}
}

func TestCuttingJSONKeepsTheOtherValuesAndTheReasonToRefuse(t *testing.T) {
	var values map[string]json.RawMessage
	src := `{"deep": ` + nest(`[{"a":`, `"]"`, "}]", 20_000) + `, "flat": ["[\"{", 1]}`
	if err := json.Unmarshal(bounded.CutJSON([]byte(src)), &values); err != nil {
		t.Fatal(err)
	}
	if got := string(values["flat"]); got != `["[\"{", 1]` {
		t.Errorf("the other value is %s", got)
	}
	if _, diags := bounded.ParseJSONExpression(values["deep"], ""); bounded.Exceeded(diags) == nil {
		t.Errorf("the value that was cut gives %v", diags)
	}
}

// FuzzParseFile repeats the middle part, since a fuzzer seldom makes a long input by itself.
func FuzzParseFile(f *testing.F) {
	f.Add("a = ", "[", "]", uint16(200))
	f.Add("a = ", "true ? 1 : ", "", uint16(10))
	f.Add(`{"a":`, `{"b":`, "}", uint16(3))
	f.Add("a = \"", "%{for x in [1,2]}${x}", "%{endfor}", uint16(3))
	f.Add("a = ", "[for x in [1e9, \"2\"] : x * ", "]", uint16(2))
	f.Fuzz(func(t *testing.T, start, open, end string, times uint16) {
		if (len(open)+len(end))*int(times) > 1<<18 {
			t.Skip()
		}
		src := []byte(start + nest(open, "1", end, int(times)))
		for _, name := range []string{"a.tfvars", "a.tf.json"} {
			file, diags := bounded.ParseFile(name, src)
			if (file == nil) != diags.HasErrors() {
				t.Fatalf("%s gives the file %v and %v", name, file, diags)
			}
			if file == nil {
				continue
			}
			attrs, _ := file.Body.JustAttributes()
			for _, attr := range attrs {
				_, _ = attr.Expr.Value(nil) // It has to end.
			}
		}
	})
}
