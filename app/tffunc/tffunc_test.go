package tffunc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/tffunc"
)

// Each line is one or more calls, separated by " ; ". Some are meant to fail.
const calls = `
abs(-2.5) ; ceil(1.2) ; floor(-1.2) ; max(1, 3) ; min(1, 3) ; parseint("ff", 16) ; parseint("x", 10) ; can(tonumber("x"))
chomp("a\n") ; format("%03d-%s", 7, "a") ; join("-", ["a", "b"]) ; lower("ÄB") ; upper("äb") ; title("32gi mi")
regex("^(a)(b)?", "ab") ; regex("x", "a") ; regexall("[0-9]+", "a1b22") ; split(",", "") ; substr("héllo", 1, -1)
trim("-a-", "-") ; trimprefix("ab", "a") ; trimsuffix("a..", ".") ; trimspace(" a\n") ; jsondecode("{\"a\":[1]}")
compact(["a", "", null]) ; concat(["a"], [1]) ; contains(["1"], 1) ; contains([1], 1) ; distinct(["b", "a", "b"]) ; element(["a", "b"], 3)
flatten([[1], [[2]]]) ; keys({b = 1, a = 2}) ; values({b = 1, a = 2}) ; merge({a = 1}, null, {a = "x"}) ; sort(["b", "B", "10"])
setintersection([1, 2], [2]) ; setsubtract([1, 2], [2]) ; setunion([1], [2])
tobool("true") ; tobool("yes") ; tonumber("1e3") ; tostring(1.50) ; tolist(["a", 1]) ; tomap({a = 1, b = "x"}) ; toset(["b", "a", "b"])
alltrue([]) ; alltrue([true, "true"]) ; alltrue([true, null]) ; alltrue([true, false]) ; anytrue([]) ; anytrue([null, true]) ; anytrue([1])
length("👩‍👩‍👧é") ; length([1, 2]) ; length({a = 1}) ; length(toset([])) ; length(5) ; length(null)
replace("a.b", ".", "-") ; replace("a.b", "/./", "-") ; replace("a/b", "/", "-") ; replace("ab", "/(a)(b)/", "$2$1") ; replace("a", "/(/", "")
startswith("ab", "a") ; endswith("ab", "a") ; strcontains("abc", "b") ; strcontains(12, 2)
cidrhost("10.1.2.3/16", 258) ; cidrhost("10.0.0.0/30", -1) ; cidrhost("10.0.0.0/30", 4) ; cidrhost("10.0.0.0/30", -5) ; cidrhost("10.0.0.256/32", 0)
cidrhost("2001:DB8:0::10/128", 0) ; cidrhost("2001:db8::/64", 5) ; cidrhost("2001:db8:::1/128", 0) ; cidrhost("fe80::1%eth0/128", 0) ; cidrhost("10.0.0.1", 0)
`

func TestFunctionsAnswerAsTheEngineDoes(t *testing.T) {
	var exprs, wrapped []string
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		for expr := range strings.SplitSeq(strings.TrimSpace(line), " ; ") {
			exprs, wrapped = append(exprs, expr), append(wrapped, fmt.Sprintf(`try(jsonencode(%s), "fails")`, expr))
		}
	}
	all := "jsonencode([" + strings.Join(wrapped, ", ") + "])"
	for name := range tffunc.Table() {
		if !strings.Contains(all, name+"(") {
			t.Errorf("%s is not compared with the engine", name)
		}
	}

	parsed, diags := hclsyntax.ParseExpression([]byte(all), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	value, diags := parsed.Value(&hcl.EvalContext{Functions: tffunc.Table()})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	var ours, theirs []string
	if err := errors.Join(json.Unmarshal([]byte(value.AsString()), &ours), json.Unmarshal(askEngine(t, all), &theirs)); err != nil {
		t.Fatal(err)
	}
	for i, expr := range exprs {
		if ours[i] != theirs[i] {
			t.Errorf("%s is %s here and %s in the engine", expr, ours[i], theirs[i])
		}
	}
}

func askEngine(t *testing.T, expr string) []byte {
	t.Helper()
	engine, err := runner.FindEngine(os.Getenv("SUTLER_ENGINE"))
	if err != nil {
		t.Fatal(err)
	}
	console := exec.CommandContext(t.Context(), engine, "console")
	console.Dir, console.Env, console.Stdin = t.TempDir(), []string{"CHECKPOINT_DISABLE=1", "HOME=" + t.TempDir()}, strings.NewReader("base64encode("+expr+")\n")
	out, err := console.CombinedOutput()
	var answer []byte
	if err != nil || json.Unmarshal(out, &answer) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return answer
}
