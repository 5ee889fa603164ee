package tffunc_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tffunc"
	"github.com/sutler-portal/sutler/app/infra/runner"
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
cidrnetmask("10.0.0.0/20") ; cidrnetmask("::/8") ; cidrnetmask("10.0.0.0") ; formatlist("%s!", ["a", "b"]) ; zipmap(["a"], [1]) ; range(1, 7, 2)
coalesce(null, "", "a") ; coalesce(1, "a") ; coalesce(null) ; coalescelist([], [1]) ; index(["a", "b"], "b") ; index([1], "1") ; one([]) ; one([1, 2])
lookup({a = 1}, "a") ; lookup({a = 1}, "b") ; lookup(tomap({a = "x"}), "b", 2) ; lookup({}, "b", null) ; sum([1, "2.5"]) ; sum([])
reverse([1, "a"]) ; slice([1, 2, 3], 1, 2) ; formatdate("YYYY", "2026-01-02T03:04:05Z") ; timeadd("2026-01-02T03:04:05Z", "90m") ; timeadd("x", "1h")
`

func TestFunctionsAnswerAsTheEngineDoes(t *testing.T) {
	for name := range tffunc.Table() {
		if !strings.Contains(calls, name+"(") && name != "try" && name != "jsonencode" { // Every comparison goes through those two.
			t.Errorf("%s is not compared with the engine", name)
		}
	}
	exprs := strings.Split(strings.ReplaceAll(strings.TrimSpace(calls), "\n", " ; "), " ; ")
	if answered, deferred := compare(t, exprs); answered == 0 || deferred > 0 {
		t.Errorf("%d calls gave a value, and %d were left to the plan", answered, deferred)
	}
}

var arguments = strings.Split(`"" ; "a" ; "Ab c" ; " é " ; "1" ; "true" ; "a,b" ; "/a/" ; "^a" ; "%s" ; "10.0.0.0/24" ; 0 ; 1 ; 2 ; -1 ; 2.5 ; true ; false ; `+
	`null ; tostring(null) ; [] ; ["a"] ; ["b", "a", "b"] ; [1, 2] ; [true, false] ; ["a", null] ; [[1], []] ; ["", 1] ; tolist(["a", "1"]) ; `+
	`toset(["a"]) ; toset([2, 1]) ; {} ; {a = 1} ; {a = "x", b = null} ; {a = [1]} ; tomap({a = "x"}) ; tomap({a = 1, b = 2})`, " ; ")

func TestGeneratedCallsAnswerAsTheEngineDoes(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 1)), tffunc.Table()
	var exprs []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		// Most arguments do not fit, so draw until there are enough calls that work and enough that fail.
		wanted := map[bool]int{true: 20, false: 10}
		for range 400 {
			args := make([]string, len(table[name].Params()))
			if table[name].VarParam() != nil {
				args = append(args, make([]string, 1+random.IntN(3))...)
			}
			for i := range args {
				args[i] = arguments[random.IntN(len(arguments))]
			}
			expr := name + "(" + strings.Join(args, ", ") + ")"
			if works := answer(t, expr) != failure; wanted[works] > 0 && !slices.Contains(exprs, expr) {
				exprs = append(exprs, expr)
				if wanted[works]--; wanted[true]+wanted[false] == 0 {
					break
				}
			}
		}
	}
	answered, deferred := compare(t, exprs)
	if t.Logf("of %d calls, %d gave a value and %d were left to the plan", len(exprs), answered, deferred); answered < len(exprs)/3 || deferred > len(exprs)/20 {
		t.Error("too few were compared")
	}
}

const failure = "fails"

func guarded(expr string) string { return fmt.Sprintf(`try(jsonencode(%s), %q)`, expr, failure) }

// answer is "" for a call that is left to the plan.
func answer(t *testing.T, expr string) string {
	t.Helper()
	parsed, diags := hclsyntax.ParseExpression([]byte(guarded(expr)), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	value, diags := bounded.NewBudget(nil).Evaluate(parsed, &hcl.EvalContext{Functions: tffunc.Table()})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	if !value.IsKnown() {
		return ""
	}
	return value.AsString()
}

func compare(t *testing.T, exprs []string) (answered, deferred int) {
	t.Helper()
	for batch := range slices.Chunk(exprs, 800) { // The console reads lines of 64 KiB at most.
		var wrapped, theirs []string
		for _, expr := range batch {
			wrapped = append(wrapped, guarded(expr))
		}
		if err := json.Unmarshal(askEngine(t, "jsonencode(["+strings.Join(wrapped, ",")+"])"), &theirs); err != nil {
			t.Fatal(err)
		}
		for i, expr := range batch {
			switch ours := answer(t, expr); {
			case ours == "":
				deferred++
			case ours != theirs[i]:
				t.Errorf("%s is %s here and %s in the engine", expr, ours, theirs[i])
			case ours != failure:
				answered++
			}
		}
	}
	return answered, deferred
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
